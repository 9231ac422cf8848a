// Runs toolc's checks before every run of a graph.
//
// LangGraph has no hook that runs before every run, resumed ones included, and its server takes only a real graph. But
// each way in ends at `_streamIterator`, which LangChain documents as the method for a subclass to override. That is
// checked at load, so a version that opens another way is refused rather than left unguarded.

import type { RunnableConfig } from "@langchain/core/runnables"
import type { Pregel } from "@langchain/langgraph"
import { cached } from "../values.js"

/** A compiled LangGraph graph, of any state. */
export type AnyGraph = Pregel<
  Record<string, never>,
  Record<string, never>,
  Record<string, unknown>,
  unknown,
  Record<string, unknown>
>

type Stream = (input: unknown, config?: RunnableConfig) => AsyncGenerator<unknown>

/** Is called in place of each run of `graph`. It starts the run by calling `proceed`. */
export type Entrance = (
  graph: AnyGraph,
  input: unknown,
  config: RunnableConfig | undefined,
  proceed: Stream,
) => AsyncGenerator<unknown>

const verified = new WeakMap<object, Promise<void>>()

/** A copy of `graph` whose every run starts with `entrance`. */
export async function withEntrance(graph: AnyGraph, entrance: Entrance): Promise<AnyGraph> {
  await cached(verified, graph.constructor, () => verify(graph))
  return subclassed(graph, entrance)
}

export function unsupportedVersion(what: string): Error {
  return new Error(
    `toolc cannot guard this version of @langchain/langgraph: it does not give ${what} as toolc expects.`,
  )
}

function subclassed(graph: AnyGraph, entrance: Entrance): AnyGraph {
  const Base = graph.constructor as new (
    fields: AnyGraph,
  ) => { _streamIterator(...run: Parameters<Stream>): ReturnType<Stream> }
  class RouteGraph extends Base {
    override _streamIterator(input: unknown, config?: RunnableConfig): ReturnType<Stream> {
      return entrance(this as unknown as AnyGraph, input, config, (...run) => super._streamIterator(...run))
    }
  }
  return new RouteGraph(graph) as unknown as AnyGraph
}

/** Checks that each way to start a run goes through the entrance. It tries a copy without nodes, so nothing can run. */
async function verify(graph: AnyGraph): Promise<void> {
  const shut = new Error("shut")
  const probe = subclassed(graph, async function* () {
    yield await Promise.reject(shut)
  })
  Object.assign(probe, { nodes: {}, checkpointer: undefined, config: undefined })
  const drain = async (stream: AsyncIterable<unknown> | Promise<AsyncIterable<unknown>>): Promise<void> => {
    for await (const _ of await stream);
  }
  const ways: Record<string, () => Promise<unknown>> = {
    invoke: () => probe.invoke({}),
    stream: () => drain(probe.stream({})),
    streamEvents: () => drain(probe.streamEvents({}, { version: "v2" })),
    transform: () => drain(probe.transform(oneInput(), {})),
  }
  for (const [name, enter] of Object.entries(ways)) {
    const thrown = await enter().catch((error: unknown) => error)
    if (thrown !== shut) throw unsupportedVersion(`a way to intercept ${name}`)
  }
}

async function* oneInput(): AsyncGenerator<object> {
  yield {}
}
