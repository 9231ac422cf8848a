import type { ApprovalRequest } from "../pipeline/index.js"

/** What a person reads, in an MCP client or on a terminal. */
export function questionText({ kind, detail, step }: ApprovalRequest): string {
  const subject =
    kind === "path"
      ? `${detail.operation} on ${JSON.stringify(detail.path)}, outside the workspace`
      : `${detail.toolName} with ${detail.argsPreview}`
  return [step?.label, detail.reason, `Allow ${subject}?`].filter(Boolean).join("\n")
}
