// Turns faults into the few lines that a model needs to correct its call.

import { shortened } from "../values.js"
import type { Alternative, Fault } from "./faults.js"

/** One mistake in a call's arguments. It has the shape of a Standard Schema issue. */
export interface Problem {
  readonly path: readonly (string | number)[]
  readonly message: string
}

const MAX_PROBLEMS = 20
const MAX_ALTERNATIVES = 8
const MAX_PROBLEMS_OF_ALTERNATIVE = 5

/** It stops one past the most that a reply lists. */
export function problemsOf(fault: Fault): Problem[] {
  return collect(fault, MAX_PROBLEMS + 1, true)
}

export function describeProblems(toolName: string, problems: readonly Problem[]): string {
  const lines = [...new Set(problems.map(({ path, message }) => `- input${pathText(path)}: ${message}`))]
  const more = lines.length > MAX_PROBLEMS ? [`There are more mistakes than these ${MAX_PROBLEMS}.`] : []
  return [`Invalid arguments for ${toolName}:`, ...lines.slice(0, MAX_PROBLEMS), ...more].join("\n")
}

/** Inside an alternative, a further union is followed into its nearest branch only. */
function collect(root: Fault, limit: number, listsAlternatives: boolean): Problem[] {
  const problems = new Map<string, Problem>()
  // Several parts of a schema may lead to one remembered fault.
  const visited = new Map<Fault, Set<string>>()

  function visit(fault: Fault, path: Problem["path"], place: string): void {
    const places = visited.get(fault) ?? new Set()
    if (problems.size >= limit || places.has(place)) return
    visited.set(fault, places.add(place))
    const report = (message: string): void => void problems.set(`${place}:${message}`, { path, message })

    if ("key" in fault) visit(fault.inner, [...path, fault.key], `${place}/${JSON.stringify(fault.key)}`)
    else if ("all" in fault) for (const part of fault.all) visit(part, path, place)
    else if ("expected" in fault) report(`expected ${fault.expected}${fault.got ? `, got ${fault.got}` : ""}`)
    else if ("message" in fault) report(fault.message)
    else {
      const message = listsAlternatives ? alternativesText(fault.alternatives) : undefined
      if (message) report(message)
      else if (fault.alternatives[0]) visit(fault.alternatives[0].fault, path, place)
    }
  }

  visit(root, [], "")
  return [...problems.values()]
}

/** Nothing if every alternative has the same mistakes, which then need no choice. */
function alternativesText(alternatives: readonly Alternative[]): string | undefined {
  const shown = alternatives.slice(0, MAX_ALTERNATIVES).map(({ label, fault }) => {
    const problems = collect(fault, MAX_PROBLEMS_OF_ALTERNATIVE, false)
    const texts = problems.map(({ path, message }) =>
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

function pathText(path: Problem["path"]): string {
  const stepText = (step: string | number): string => {
    if (typeof step === "number") return `[${step}]`
    return /^[^\s.[\]"]{1,100}$/.test(step) ? `.${step}` : `[${JSON.stringify(shortened(step, 100))}]`
  }
  return path.map(stepText).join("")
}
