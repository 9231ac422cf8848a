import { dispatchCustomEvent } from "@langchain/core/callbacks/dispatch"
import type { LangGraphRunnableConfig } from "@langchain/langgraph"

/** The first reaches `streamEvents` and AG-UI, the second the stream mode `custom`. */
export async function emit(name: string, value: object, config: LangGraphRunnableConfig): Promise<void> {
  await dispatchCustomEvent(name, value, config)
  config.writer?.({ name, value })
}
