// Evaluates a tool's `display`. A fault in a label never affects the call.

import type { ToolDisplay } from "../authoring/tool.js"
import type { Step } from "../steps.js"
import { head, isRecord, messageOf } from "../values.js"

export type StepContent = Omit<Step, "toolCallId">
type Field = Exclude<keyof ToolDisplay, "icon">

const MAX_LABEL_LENGTH = 120

export class StepWriter {
  readonly #logged = new Set<Field>()

  constructor(
    private readonly toolName: string,
    private readonly display: ToolDisplay,
  ) {}

  running(input: unknown): StepContent {
    return { ...this.#bare("running"), ...this.#label("running", () => this.display.running?.(input)) }
  }

  completed(input: unknown, output: unknown): StepContent {
    const sources = this.#evaluate("sources", () => toSources(this.display.sources?.(output)))
    const label = this.#label("done", () => this.display.done?.(input, output))
    return { ...this.#bare("completed"), ...label, ...(sources?.length ? { sources } : {}) }
  }

  denied(): StepContent {
    return this.#bare("denied")
  }

  failed(input: unknown, error: string): StepContent {
    return { ...this.#bare("failed"), ...this.#label("failed", () => this.display.failed?.(input, error)) }
  }

  #bare(status: Step["status"]): StepContent {
    return this.display.icon ? { status, icon: this.display.icon } : { status }
  }

  #label(field: Field, write: () => unknown): Pick<Step, "label"> {
    const label = this.#evaluate(field, () => toLabel(write()))
    return label ? { label } : {}
  }

  #evaluate<T>(field: Field, compute: () => T): T | undefined {
    if (this.display[field] === undefined) return undefined
    try {
      return compute()
    } catch (error) {
      if (!this.#logged.has(field)) console.warn(`toolc: display.${field} of ${this.toolName}: ${messageOf(error)}`)
      this.#logged.add(field)
      return undefined
    }
  }
}

function toLabel(value: unknown): string {
  if (!["string", "number", "boolean"].includes(typeof value)) throw wrongType(value, "a string, number or boolean")
  const label = String(value)
  return label.length > MAX_LABEL_LENGTH ? `${head(label, MAX_LABEL_LENGTH - 1)}…` : label
}

function toSources(value: unknown): Step["sources"] {
  if (!Array.isArray(value)) throw wrongType(value, "an array")
  return value.filter(isRecord).flatMap(({ title, href }) => {
    if (typeof title !== "string" || title === "") return []
    return [typeof href === "string" ? { title, href } : { title }]
  })
}

function wrongType(value: unknown, expected: string): Error {
  // An async label that rejects would otherwise end the process.
  Promise.resolve(value).catch(() => {})
  return new Error(`it must return ${expected}`)
}
