import { BaseChatModel } from "@langchain/core/language_models/chat_models"
import { AIMessage } from "@langchain/core/messages"
import { nextReply } from "./script.js"

const ROLES = { human: "user", ai: "assistant" }

export class ScriptedModel extends BaseChatModel {
  /** What the model was sent, turn by turn. */
  readonly requests = []

  constructor(readonly traits: { provider?: string; profile?: object } = {}) {
    super({})
  }

  get profile() {
    return this.traits.profile ?? {}
  }

  getLsParams() {
    return { ls_model_type: "chat" as const, ls_provider: this.traits.provider ?? "scripted" }
  }

  _llmType() {
    return "scripted"
  }

  bindTools(tools) {
    return this.withConfig({ tools })
  }

  async _generate(messages, { tools = [] }) {
    this.requests.push({ messages, tools, toolNames: tools.map(({ name }) => name).sort() })
    const { text, calls } = nextReply(messages.map(({ type, text }) => ({ role: ROLES[type] ?? type, text })))
    return { generations: [{ text, message: new AIMessage({ content: text, tool_calls: calls }) }] }
  }
}
