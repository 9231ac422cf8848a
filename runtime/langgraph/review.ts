// Holds a model's closing text back until the middleware's `after` has seen it.
//
// Tokens reach clients through the model's own callbacks, before any hook of the agent runs. So the real model runs
// without those callbacks, inside a wrapper that emits only reviewed text. Nothing else reaches a stream or a checkpoint.

import type { CallbackManagerForLLMRun } from "@langchain/core/callbacks/manager"
import { BaseChatModel, type BindToolsInput } from "@langchain/core/language_models/chat_models"
import { AIMessage, AIMessageChunk, type BaseMessage } from "@langchain/core/messages"
import { ChatGenerationChunk, type ChatResult } from "@langchain/core/outputs"
import type { Runnable } from "@langchain/core/runnables"
import { AsyncLocalStorageProviderSingleton } from "@langchain/core/singletons"

/** Gives the text to send in its place, or throws. */
export type Review = (finalMessage: string) => Promise<string>

export class ReviewedModel extends BaseChatModel {
  readonly #model: BaseChatModel
  readonly #review: Review
  readonly #bound: Runnable<BaseMessage[], AIMessage>

  constructor(model: BaseChatModel, review: Review, bound: Runnable<BaseMessage[], AIMessage> = model) {
    super({})
    this.#model = model
    this.#review = review
    this.#bound = bound
  }

  _llmType(): string {
    return "reviewed"
  }

  override getLsParams(options: this["ParsedCallOptions"]): ReturnType<BaseChatModel["getLsParams"]> {
    return this.#model.getLsParams(options)
  }

  override bindTools(tools: BindToolsInput[], settings?: object): ReviewedModel {
    return new ReviewedModel(this.#model, this.#review, this.#model.bindTools?.(tools, settings))
  }

  async _generate(messages: BaseMessage[], { signal }: this["ParsedCallOptions"]): Promise<ChatResult> {
    const reply = await withoutCallbacks(() => this.#bound.invoke(messages, { signal }))
    const replacement = await this.#replacementOf(reply)
    const message = replacement ? new AIMessage(replacement) : reply
    return { generations: [{ text: message.text, message }] }
  }

  override async *_streamResponseChunks(
    messages: BaseMessage[],
    { signal }: this["ParsedCallOptions"],
    run?: CallbackManagerForLLMRun,
  ): AsyncGenerator<ChatGenerationChunk> {
    for await (const message of this.#reviewedChunks(messages, signal)) {
      const chunk = new ChatGenerationChunk({ text: message.text, message })
      yield chunk
      await run?.handleLLMNewToken(chunk.text, undefined, undefined, undefined, undefined, { chunk })
    }
  }

  async *#reviewedChunks(messages: BaseMessage[], signal: AbortSignal | undefined): AsyncGenerator<AIMessageChunk> {
    const held: AIMessageChunk[] = []
    let isClosing = true
    for await (const part of await withoutCallbacks(() => this.#bound.stream(messages, { signal }))) {
      held.push(asChunk(part))
      // A turn that calls a tool is not the last, and can stream from here on.
      isClosing &&= !held.at(-1)?.tool_call_chunks?.length
      if (!isClosing) yield* held.splice(0)
    }
    if (!isClosing) return
    const replacement = await this.#replacementOf(held.reduce((all, it) => all.concat(it), new AIMessageChunk("")))
    yield* replacement ? [new AIMessageChunk(replacement)] : held
  }

  /** Only the usage is kept of a reply that is replaced, since providers repeat its text in their own fields. */
  async #replacementOf(reply: AIMessage): Promise<Pick<AIMessage, "content" | "usage_metadata"> | undefined> {
    if (reply.tool_calls?.length || reply.invalid_tool_calls?.length) return undefined
    const content = await this.#review(reply.text)
    return content === reply.text ? undefined : { content, usage_metadata: reply.usage_metadata }
  }
}

/** LangChain would otherwise hand the run's callbacks down. */
function withoutCallbacks<Result>(work: () => Result): Result {
  return AsyncLocalStorageProviderSingleton.getInstance().run(undefined, work)
}

/** A model that cannot stream gives one whole message. */
function asChunk(message: AIMessage): AIMessageChunk {
  if (message instanceof AIMessageChunk || "tool_call_chunks" in message) return message as AIMessageChunk
  const {
    id,
    content,
    additional_kwargs,
    response_metadata,
    usage_metadata,
    tool_calls = [],
    invalid_tool_calls = [],
  } = message
  const calls = [...tool_calls.map((call) => ({ ...call, args: JSON.stringify(call.args) })), ...invalid_tool_calls]
  const tool_call_chunks = calls.map(({ id, name, args }, index) => ({ id, name, args, index }))
  return new AIMessageChunk({ id, content, additional_kwargs, response_metadata, usage_metadata, tool_call_chunks })
}
