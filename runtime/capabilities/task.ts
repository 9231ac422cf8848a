// `task`. Its gate is the parent's delegation policy, not the tool scope.

import { coded } from "../flavour.js"
import { Denial } from "../permissions/gatekeeper.js"
import { subagentQuestion } from "../permissions/questions.js"
import { delegationRule, descriptorOf } from "../pipeline/descriptor.js"
import type { Pipeline } from "../pipeline/pipeline.js"
import { judge, predicateContext } from "../pipeline/predicates.js"
import type { Gate, ValidCall } from "../pipeline/types.js"
import { messageOf, own } from "../values.js"
import { type AgentCallOptions, type Capability, declared } from "./catalog.js"

interface Task {
  readonly subagent: string
  readonly input: string
}

const MAX_DEPTH = 3

/** Gives nothing if the loaded descriptor leaves no child to dispatch to. */
export function task({ route, isControlFlow }: Pipeline): Capability | undefined {
  const delegation = descriptorOf(route)?.delegation
  const offered = Object.keys(route.subagents)
    .filter((name) => delegationRule(delegation, name).action !== "deny")
    .sort()
  if (offered.length === 0) return undefined

  const unavailable = (name: string, why: string): Error =>
    new Error(coded(route.flavour, "E5003", `The subagent ${JSON.stringify(name)} is unavailable: ${why}`))

  function pathnameOf(name: string): string {
    const child = own(route.subagents, name)
    if (!child) throw unavailable(name, `there is none of that name. Use one of: ${offered.join(", ")}.`)
    return child.pathname
  }

  async function gate(call: ValidCall<AgentCallOptions>): Promise<Gate> {
    const { subagent, input } = call.input as Task
    const denial = (why = "The delegation policy forbids it."): Denial =>
      new Denial(coded(route.flavour, "E3002", `Dispatch to ${JSON.stringify(subagent)} was denied. ${why}`))
    const named = own(delegation?.rules, subagent)
    if (named?.action === "deny") throw denial(named.reason)

    const names = { parentRouteId: route.pathname, subagentName: subagent, subagentRouteId: pathnameOf(subagent) }
    if (call.options.depth >= MAX_DEPTH) throw unavailable(subagent, `subagents nest at most ${MAX_DEPTH} deep.`)
    const rule = delegationRule(delegation, subagent)
    const asking = (needed: boolean, reason?: string): Gate => ({
      question: subagentQuestion(names, input, reason),
      needed,
    })
    if (rule.action === "allow") return asking(false)
    if (rule.action === "approve") return asking(true, rule.reason)
    if (rule.action !== "constrain") throw denial()
    if (call.isResumed) return asking(false)

    const ctx = Object.freeze({ ...names, ...predicateContext(call) })
    const verdict = await judge(`the delegation rule for ${subagent}`, () => rule.predicate({ input }, ctx))
    if (verdict === true) return asking(false)
    if (typeof verdict === "object") return asking(true, verdict.reason)
    throw denial(verdict || "Its check failed.")
  }

  const base = declared("task", { subagent: { enum: offered } })
  const menu = offered.map((name) => [`- ${name}`, route.subagents[name]?.description].filter(Boolean).join(": "))
  return {
    ...base,
    description: [`${base.description} The subagents:`, ...menu].join("\n"),
    display: {
      icon: "agent",
      running: ({ subagent }: Task) => `Ask ${subagent}`,
      done: ({ subagent }: Task) => `Asked ${subagent}`,
    },
    gate,
    async run({ subagent, input }: Task, _ctx, { options, lineage }) {
      try {
        return { result: await options.dispatch(pathnameOf(subagent), input, await lineage()) }
      } catch (error) {
        throw isControlFlow?.(error) ? error : unavailable(subagent, messageOf(error))
      }
    },
  }
}
