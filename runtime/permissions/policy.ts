import { fileStore } from "#platform"
import type { B4Config } from "../authoring/config.js"
import type { Flavour } from "../flavour.js"
import { isRecord, own, warnOnce } from "../values.js"
import type { Question } from "./questions.js"
import { checkShape, type RuleSource, ruleFaults } from "./rules.js"

/** What the mode and the rules say, before any person does. */
export interface Policy {
  rule(question: Question): Promise<"allowed" | "forbidden" | "unmatched">
  /** Whether an unmatched question may go to a person. */
  readonly interactive: boolean
  saveAlways(question: Question): Promise<void>
  /** Throws if the stored rules cannot be read. */
  verify(): Promise<void>
}

const MODES = ["interactive", "non-interactive", "bypass"]

/** Throws on a guard in `config` that would not hold. */
export function createPolicy(appRoot: string, flavour: Flavour, config: B4Config = {}): Policy {
  const settings = permissionsOf(config)
  const variable = `${flavour.toUpperCase()}_PERMISSIONS_MODE`
  const override = globalThis.process?.env?.[variable]
  const mode = override || (settings.mode ?? "interactive")
  if (!MODES.includes(mode)) {
    const source = override ? variable : "permissions.mode"
    throw new Error(`${source} is ${JSON.stringify(mode)}. Use one of: ${MODES.join(", ")}.`)
  }
  const store = settings.store ?? fileStore(appRoot, flavour)

  async function stored(): Promise<RuleSource> {
    const rules = await store.load()
    if (!settings.store) return rules
    if (!isRecord(rules)) throw new Error("permissions.store.load() must return { allow, deny }.")
    checkShape(rules, "permissions.store.load().")
    for (const { message } of ruleFaults(rules, ["version"])) warnOnce(`permissions.store: ${message}.`)
    return rules
  }

  return {
    interactive: mode === "interactive",
    async rule(question) {
      if (mode === "bypass") return "allowed"
      const saved = await stored()
      const has = (rules: RuleSource["deny"], matches: (rule: string) => boolean): boolean =>
        own(rules, question.key)?.some(matches) === true
      if (has(settings.deny, question.deniedBy) || has(saved.deny, question.deniedBy)) return "forbidden"
      // An unattended run must not depend on what someone once answered.
      const allowing = mode === "interactive" ? [settings, saved] : [settings]
      const isAllowed = question.allowAlways !== false && allowing.some(({ allow }) => has(allow, question.allowedBy))
      return isAllowed ? "allowed" : "unmatched"
    },
    saveAlways: (question) => store.addAllow(question.key, question.detail.suggestedPattern),
    async verify() {
      if (mode !== "bypass") await stored()
    },
  }
}

function permissionsOf(config: B4Config): NonNullable<B4Config["permissions"]> {
  if (!isRecord(config) || typeof config.then === "function") {
    throw new Error("The config must be an object of settings. Rules in a function or a promise would guard nothing.")
  }
  const { permissions = {} }: B4Config = config
  const [misplaced] = Object.entries(config).find(([key, value]) => isMisplacedGuard(key, value)) ?? []
  if (misplaced) {
    const help = 'Rules go under "permissions", in its default export'
    throw new Error(`The config's "${misplaced}" would guard nothing. ${help}.`)
  }
  if (!isRecord(permissions)) throw new Error("permissions must be an object such as { deny: { tool: [] } }.")
  checkShape(permissions, "permissions.")
  for (const { opensGate, message } of ruleFaults(permissions, ["mode", "store"])) {
    if (opensGate) throw new Error(`permissions: ${message}.`)
    warnOnce(`permissions: ${message}.`)
  }
  return permissions
}

/** A route's guard in the config, or rules under a near miss of `permissions`, or a whole module for its default export. */
function isMisplacedGuard(key: string, value: unknown): boolean {
  if (["deny", "approve", "constrain"].includes(key)) return true
  const isNearMiss = key !== "permissions" && /^(?:perm|default$|config$|tools?$)/i.test(key)
  return isNearMiss && isRecord(value) && ("deny" in value || "permissions" in value)
}
