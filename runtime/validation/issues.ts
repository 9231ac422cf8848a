// Turns faults into the few lines that a model needs to correct its call.

import { shortened } from "../values.js"
import type { Alternative, Fault } from "./faults.js"

/** One mistake in a call's arguments. It has the shape of a Standard Schema issue. */
export interface Issue {
  readonly path: readonly (string | number)[]
  readonly message: string
}

const MAX_ISSUES = 20
const MAX_ALTERNATIVES = 8
const MAX_ISSUES_OF_ALTERNATIVE = 5

/** Gives one more than a reply lists, so that the reply can say that there are more. */
export function issuesOf(fault: Fault): Issue[] {
  return collect(fault, MAX_ISSUES + 1, true)
}

export function describeIssues(toolName: string, issues: readonly Issue[]): string {
  const lines = [...new Set(issues.map(({ path, message }) => `- input${pathText(path)}: ${message}`))]
  const more = lines.length > MAX_ISSUES ? [`There are more mistakes than these ${MAX_ISSUES}.`] : []
  return [`Invalid arguments for ${toolName}:`, ...lines.slice(0, MAX_ISSUES), ...more].join("\n")
}

/** Inside an alternative, a further union is followed into its nearest branch only. */
function collect(root: Fault, limit: number, listsAlternatives: boolean): Issue[] {
  const issues = new Map<string, Issue>()
  // Several parts of a schema may lead to one remembered fault.
  const visited = new Map<Fault, Set<string>>()

  function visit(fault: Fault, path: Issue["path"], pointer: string): void {
    const pointers = visited.get(fault) ?? new Set()
    if (issues.size >= limit || pointers.has(pointer)) return
    visited.set(fault, pointers.add(pointer))
    const report = (message: string): void => void issues.set(`${pointer}:${message}`, { path, message })

    if ("key" in fault) visit(fault.inner, [...path, fault.key], `${pointer}/${JSON.stringify(fault.key)}`)
    else if ("all" in fault) for (const part of fault.all) visit(part, path, pointer)
    else if ("expected" in fault) report(`expected ${fault.expected}${fault.got ? `, got ${fault.got}` : ""}`)
    else if ("message" in fault) report(fault.message)
    else {
      const message = listsAlternatives ? alternativesText(fault.alternatives) : undefined
      if (message) report(message)
      else if (fault.alternatives[0]) visit(fault.alternatives[0].fault, path, pointer)
    }
  }

  visit(root, [], "")
  return [...issues.values()]
}

/** Nothing if every alternative has the same mistakes, which then need no choice. */
function alternativesText(alternatives: readonly Alternative[]): string | undefined {
  const shown = alternatives.slice(0, MAX_ALTERNATIVES).map(({ label, fault }) => {
    const issues = collect(fault, MAX_ISSUES_OF_ALTERNATIVE, false)
    const texts = issues.map(({ path, message }) =>
      [pathText(path).replace(/^\./, ""), message].filter(Boolean).join(": "),
    )
    return { label, text: texts.join("; ") }
  })
  if (shown.length === alternatives.length && shown.every(({ text }) => text === shown[0]?.text)) return undefined
  const lines = shown.map(({ label, text }, index) => `  - ${index > 0 ? "or " : ""}as ${label}: ${text}`)
  const more =
    alternatives.length > shown.length ? [`  - or as one of ${alternatives.length - shown.length} others`] : []
  return ["must fit one of these alternatives:", ...lines, ...more].join("\n")
}

function pathText(path: Issue["path"]): string {
  const stepText = (step: string | number): string => {
    if (typeof step === "number") return `[${step}]`
    return /^[^\s.[\]"]{1,100}$/.test(step) ? `.${step}` : `[${JSON.stringify(shortened(step, 100))}]`
  }
  return path.map(stepText).join("")
}
