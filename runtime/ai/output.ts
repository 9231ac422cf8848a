// What a model is told of a call. It depends on the output alone, so a stored conversation converts alike.

import type { ToolResultPart } from "ai"
import type { B4ContentPart } from "../authoring/tool.js"
import { hasOnly, unwrap, type WrapperTest } from "../pipeline/results.js"
import type { Outcome } from "../pipeline/types.js"
import { isRecord } from "../values.js"
import { IS_VERSION_7 } from "./version.js"

type ModelOutput = ToolResultPart["output"]
type Content = Extract<ModelOutput, { type: "content" }>["value"][number]

/** The output of a call that a constraint or a rule refused. */
export interface DeniedOutput {
  readonly type: "execution-denied"
  readonly reason: string
}

function denied(reason: string): DeniedOutput {
  return { type: "execution-denied", reason }
}

export function isDenied(output: unknown): output is DeniedOutput {
  return (
    isRecord(output) &&
    output.type === "execution-denied" &&
    typeof output.reason === "string" &&
    hasOnly(output, "type", "reason")
  )
}

/** The SDK stores an output and sends it to clients as JSON, so a Map or the like has to be written out by then. */
export function storedOutput(outcome: Outcome, isWrapper: WrapperTest): unknown {
  if (outcome.status === "denied") return denied(outcome.text)
  if (outcome.status !== "completed") throw new Error(outcome.text, { cause: outcome.cause })
  const { output, value } = outcome
  return isWrapper(output) ? { ...Object(output), result: value } : value
}

export function modelOutput(output: unknown, isWrapper: WrapperTest): ModelOutput {
  if (isDenied(output)) return denied(output.reason)
  const { text, parts } = unwrap(output, isWrapper)
  return parts ? { type: "content", value: parts.map(contentOf) } : { type: "text", value: text }
}

function contentOf(part: B4ContentPart): Content {
  if (part.type === "text") return { type: "text", text: part.text }
  const { source } = part
  // The SDK would download a URL, and fail the whole run if it could not.
  if (source.type !== "data") return { type: "text", text: `[${part.type} ${source.type}: ${source.value}]` }
  const { value: data, mimeType: mediaType } = source
  // Version 7 deprecates the only spelling that version 6 has.
  if (IS_VERSION_7) return { type: "file", data: { type: "data", data }, mediaType }
  return { type: part.type === "image" ? "image-data" : "file-data", data, mediaType }
}
