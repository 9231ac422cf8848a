// Approvals as LangGraph interrupts.
//
// LangGraph gives a plain resume value to every pending interrupt, and on a replay it
// hands out earlier answers by position, though an Always may have removed a question
// since. So before a run resumes, each answer is tied to the one question that it names.

import type { RunnableConfig } from "@langchain/core/runnables"
import { Command, type Interrupt, interrupt } from "@langchain/langgraph"
import { approvalKey } from "../permissions/identity.js"
import type { ApprovalRequest } from "../permissions/questions.js"
import type { NestedCallOptions } from "../pipeline/types.js"
import { isRecord } from "../values.js"
import { unsupportedVersion } from "./entrance.js"

type Pending = readonly Interrupt<unknown>[]

const INTERRUPT_ID = /^(?:[0-9a-f]{32}|perm-.+)$/

function isRequest(value: unknown): value is ApprovalRequest {
  return isRecord(value) && value.type === "permission-request"
}

/** Rewrites a resume command as one answer for each interrupt that it names. Throws, answering none, if it is unclear. */
export function bindAnswers(command: Command, pending: Pending): Command {
  if (command.resume === undefined || !pending.some(({ value }) => isRequest(value))) return command
  const ids = pending.map(({ id, value }) => (isRequest(value) ? value.interruptId : id))
  const named = namedAnswers(command.resume)
  if (!named && pending.length > 1) {
    throw new Error(`${pending.length} interrupts are pending (${ids.join(", ")}). Answer each by its interruptId.`)
  }
  const answers = (named ?? [[ids[0], command.resume]]).map(([name, decision]) => {
    const found = pending.find(({ id }, index) => name === id || name === ids[index])
    if (!found) throw new Error(`No pending interrupt has the id ${JSON.stringify(name)}. Pending: ${ids.join(", ")}.`)
    return [found.id, isRequest(found.value) ? { question: approvalKey(found.value), decision } : decision]
  })
  const resume = Object.fromEntries(answers)
  if (Object.keys(resume).length < answers.length) throw new Error("An interrupt was answered twice.")
  return new Command({ resume, update: command.update, goto: command.goto })
}

/** Reads B4's entries, LangGraph's map by id, and the two forms that the AG-UI adapter sends. */
function namedAnswers(resume: unknown): [id: unknown, decision: unknown][] | undefined {
  const decisionOf = (entry: unknown): unknown =>
    isRecord(entry) && entry.status === "resolved" ? entry.payload : "deny"
  const entries = [resume].flat().filter((entry) => isRecord(entry) && "interruptId" in entry)
  if (entries.length > 0) return entries.filter(isRecord).map((entry) => [entry.interruptId, decisionOf(entry)])
  if (!isRecord(resume)) return undefined
  if (resume.__agui_cancelled__) return [[resume.interrupt_id, "deny"]]
  if (isRecord(resume.__agui_resume_map__)) {
    return Object.entries(resume.__agui_resume_map__).map(([id, entry]) => [id, decisionOf(entry)])
  }
  const ids = Object.keys(resume)
  return ids.length > 0 && ids.every((id) => INTERRUPT_ID.test(id)) ? Object.entries(resume) : undefined
}

/** The options that make a call ask through `interrupt()`. `pending` is what was waiting when the run started. */
export function interrupting(
  pending: Pending,
  { configurable = {} }: RunnableConfig,
): Pick<NestedCallOptions, "approver" | "asked" | "taskId"> {
  // A question that was answered must be replayed even if a rule now allows it. Otherwise a Deny would be lost, and the
  // tool's own `interrupt()` would get that answer. LangGraph has no public API for a task's earlier answers.
  const answered: unknown = configurable.__pregel_scratchpad?.resume
  const taskId: unknown = configurable.checkpoint_ns
  if (!Array.isArray(answered) || typeof taskId !== "string") throw unsupportedVersion("a task's answers")
  const requests = pending.map(({ value }) => value).filter(isRequest)
  const earlier = new Map(requests.map((request) => [approvalKey(request), request]))
  const decisions = new Map<unknown, unknown>()

  function ask(request: ApprovalRequest): unknown {
    const question = approvalKey(request)
    // A request that is still unanswered keeps its id and its reason.
    const shown = earlier.get(question) ?? request
    while (!decisions.has(question)) {
      const answer: unknown = interrupt(shown)
      if (isRecord(answer)) decisions.set(answer.question, answer.decision)
    }
    return decisions.get(question)
  }

  const hasAsked = (request: ApprovalRequest): boolean =>
    answered.some((answer) => isRecord(answer) && answer.question === approvalKey(request))
  return {
    taskId,
    asked: requests.map(({ interruptId }) => interruptId),
    approver: answered.length > 0 ? { ask, hasAsked } : { ask },
  }
}
