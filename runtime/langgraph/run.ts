// What the model and the tools of one run share. It travels in the run's config.

import type { RunnableConfig } from "@langchain/core/runnables"
import type { Interrupt } from "@langchain/langgraph"
import type { Caller, Owner } from "../admission/owner.js"
import type { Pipeline } from "../pipeline/pipeline.js"
import type { NestedCallOptions } from "../pipeline/types.js"

export interface Run
  extends Caller,
    Pick<NestedCallOptions, "threadId" | "session" | "params" | "outerCalls" | "parents"> {
  readonly runId: string
  /** Whose memories the run has. */
  readonly memoryOwner?: unknown
  /** What was waiting when the run started. Absent if the run cannot be resumed, and so cannot ask. */
  readonly pending?: readonly Interrupt<unknown>[]
  readonly depth: number
}

/** The value is a function, so that no request can supply it and no checkpoint can keep it. */
const RUN_KEY = "__toolc_run"

export function withRun<Config extends RunnableConfig>(config: Config | undefined, run: Run): Config {
  return { ...config, configurable: { ...config?.configurable, [RUN_KEY]: () => run } } as RunnableConfig as Config
}

/** Throws if the run skipped the entrance. The model and every tool call this first, so such a run does nothing. */
export function runOf(config: Pick<RunnableConfig, "configurable">): Run {
  const give: unknown = config.configurable?.[RUN_KEY]
  if (typeof give !== "function") throw new Error("This run did not start at the graph that createGraph returned.")
  return give()
}

export function ownerOfRun(pipeline: Pipeline, run: Run): Owner | undefined {
  return pipeline.ownerOf(run, run.threadId ?? run.session)
}
