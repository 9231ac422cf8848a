// From a loaded program to an answer for each tool.

import type { API, Project, Type } from "typescript/sync"
import { findToolExport, type ToolExport } from "./call.js"
import type { Description } from "./describe.js"
import type { ErrorFinder, Subject } from "./errors.js"
import type { RawFault } from "./fault.js"
import { Places, spanOf } from "./places.js"
import type { Answer, Graph, ShapeNode } from "./protocol.js"
import { batch } from "./typescript.js"
import { type Walk, walkAll } from "./walk.js"

/** Enough to share round trips, and few enough that progress shows. */
const TOOLS_AT_ONCE = 200

const NO_INPUT: ShapeNode[] = [{ object: { fields: [], indexes: [] } }]

export function answerAll(
  api: API,
  project: Project,
  finder: ErrorFinder,
  tools: string[],
  wantsOutputs: boolean,
): Answer[] {
  const descriptions = new Map<Type, Description>()
  const answers: Answer[] = []
  for (let start = 0; start < tools.length; start += TOOLS_AT_ONCE) {
    const paths = tools.slice(start, start + TOOLS_AT_ONCE)
    const exported = batch(api, paths, (path) => findToolExport(project, path, wantsOutputs))
    const inputs = exported.map(({ input }) => input)
    const walks = walkAll(api, project.checker, descriptions, inputs)
    const outputs = exported.map(({ output }) => output?.root)
    const results = walkAll(api, project.checker, descriptions, outputs)
    const subjects = paths.map((path, at): Subject => ({ path, tool: exported[at] as ToolExport, walk: walks[at] }))
    const errors = finder.find(subjects)
    answers.push(...subjects.map((subject, at) => toAnswer(subject, errors[at] ?? [], results[at])))
  }
  return answers
}

function toAnswer({ tool, walk }: Subject, errors: RawFault[], result: Walk | undefined): Answer {
  const places = new Places()
  const origin = tool.origin && places.place(spanOf(tool.origin))
  const graph = (walk: Walk | undefined, faults: RawFault[]): Graph => ({
    nodes: faults.length > 0 ? [] : (walk?.nodes(places) ?? NO_INPUT),
    faults: faults.map(({ span, path = [], ...rest }) => ({ ...rest, origin: span && places.place(span), path })),
  })
  const input = graph(walk, errors.length > 0 ? errors : tool.fault ? [tool.fault] : (walk?.faults ?? []))
  const output = tool.output && { schema: tool.output.schema, graph: graph(result, resultFaults(result)) }
  return { call: tool.call && { ...tool.call, origin }, schema: tool.schema, input, output, files: places.files }
}

/** A tool works without an output schema, so the cause of an error in its result is not sought. */
function resultFaults(result: Walk | undefined): RawFault[] {
  if (result && !result.error) return result.faults
  return [{ kind: "invalidType", message: "TypeScript cannot compute its type", help: "", ...result?.error }]
}
