// Each thing that may need permission: how rules match it, and what a person is shown.

import { shortened } from "../values.js"
import { commandAllowedBy, commandDeniedBy, commandPattern } from "./commands.js"
import { argumentsPreview } from "./preview.js"

/** What a person is asked. It is B4's interrupt payload. */
export interface ApprovalRequest {
  readonly interruptId: string
  readonly type: "permission-request"
  readonly kind: "tool" | "command" | "path" | "subagent" | "memory"
  /** Present when only Once and Deny are on offer. */
  readonly allowAlways?: false
  readonly toolCallId?: string
  readonly callId?: string
  readonly threadId?: string
  readonly step?: { readonly icon?: string; readonly label?: string }
  /** `suggestedPattern` is what Always saves. */
  readonly detail: { readonly suggestedPattern: string; readonly [field: string]: string }
}

export interface Question extends Pick<ApprovalRequest, "kind" | "allowAlways" | "detail"> {
  /** The key of its rules in the config and the store. */
  readonly key: string
  /** Names it in a denial. */
  readonly subject: string
  /** An Always would cover more than the person sees, so it is not on offer. Allow rules still count. */
  readonly isOnlyOnce?: boolean
  allowedBy(rule: string): boolean
  deniedBy(rule: string): boolean
}

export type PathOperation = "readFile" | "writeFile" | "listDir"

const PREVIEW_LENGTH = 500

function preview(text: string): string {
  return shortened(text, PREVIEW_LENGTH)
}

function exactly(pattern: string): Pick<Question, "allowedBy" | "deniedBy"> {
  return { allowedBy: (rule) => rule === pattern, deniedBy: (rule) => rule === pattern }
}

export function toolQuestion(toolName: string, args: unknown, allowAlways: boolean, reason?: string): Question {
  return {
    kind: "tool",
    key: "tool",
    subject: `the tool "${toolName}"`,
    ...(allowAlways ? {} : { allowAlways }),
    // Most calls ask nobody, and need no preview.
    get detail() {
      return {
        toolName,
        argsPreview: argumentsPreview(args),
        ...(reason === undefined ? {} : { reason }),
        suggestedPattern: toolName,
      }
    },
    ...exactly(toolName),
  }
}

export function subagentQuestion(
  names: { readonly parentRouteId: string; readonly subagentName: string; readonly subagentRouteId: string },
  input: string,
  reason: string | undefined,
): Question {
  const suggestedPattern = JSON.stringify([names.parentRouteId, names.subagentName])
  return {
    kind: "subagent",
    key: "subagent",
    subject: `the subagent "${names.subagentName}"`,
    detail: { ...names, inputPreview: preview(input), ...(reason === undefined ? {} : { reason }), suggestedPattern },
    ...exactly(suggestedPattern),
  }
}

export function commandQuestion(command: string): Question {
  return {
    kind: "command",
    key: "bash",
    subject: `runBash to run ${JSON.stringify(preview(command))}`,
    detail: { command, suggestedPattern: commandPattern(command) },
    allowedBy: (rule) => commandAllowedBy(rule, command),
    deniedBy: (rule) => commandDeniedBy(rule, command),
  }
}

export interface PathForms {
  /** As the model wrote it. It is told no other form. */
  readonly asked: string
  /** With links resolved. Only this form can be allowed. */
  readonly real: string
  /** Other absolute paths that lead there. Any of them can be denied. */
  readonly aliases: readonly string[]
  readonly isInWorkspace: boolean
  readonly isFolder?: boolean
}

export function pathQuestion(operation: PathOperation, forms: PathForms): Question {
  const { asked, real, aliases, isInWorkspace, isFolder } = forms
  const sep = real.startsWith("/") ? "/" : "\\"
  const asFolder = (path: string): string => (path.endsWith(sep) ? path : path + sep)
  return {
    kind: "path",
    key: operation,
    subject: `${operation} on ${JSON.stringify(asked)}${isInWorkspace ? "" : ", outside the workspace"}`,
    detail: { operation, path: real, suggestedPattern: real },
    // A rule for a folder covers every file in it.
    isOnlyOnce: isFolder && operation !== "listDir",
    allowedBy: (rule) => rule !== "" && asFolder(real).startsWith(asFolder(rule)),
    deniedBy: (rule) => [real, ...aliases].some((path) => asFolder(path).startsWith(rule)),
  }
}

export function memoryQuestion(routeId: string, content: string): Question {
  const suggestedPattern = `${routeId}|`
  return {
    kind: "memory",
    key: "memory",
    subject: "remember to save this memory",
    detail: { routeId, contentPreview: preview(content), suggestedPattern },
    allowedBy: (rule) => rule !== "" && suggestedPattern.startsWith(rule),
    deniedBy: (rule) => suggestedPattern.startsWith(rule),
  }
}
