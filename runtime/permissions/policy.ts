import { fileStore } from "#platform"
import { isVisitor, type Owner } from "../admission/owner.js"
import type { B4Config, PermissionStore } from "../authoring/config.js"
import type { RouteModule } from "../route.js"
import { onlyLogged } from "../secrets.js"
import { isRecord, isStringArray, own, warnOnce } from "../values.js"
import { misplacedInConfig } from "./misplaced.js"
import type { Question } from "./questions.js"
import { checkShape, type RuleSource, ruleFaults } from "./rules.js"

/** What the mode and the rules decide without asking a person. */
export interface Policy {
  rule(question: Question, owner?: Owner): Promise<"allowed" | "forbidden" | "unmatched">
  /** Whether an unmatched question may go to a person. */
  readonly interactive: boolean
  /** Whether the owner may approve a command, or a path outside the workspace. */
  isOperator(owner: Owner | undefined): boolean
  saveAlways(question: Question, owner?: Owner): Promise<void>
  /** Throws if the stored rules cannot be read. */
  verify(): Promise<void>
}

const MODES = ["interactive", "non-interactive", "bypass"]

/** Throws on a guard in `config` that would not hold. `isRootKnown` is false if `appRoot` is just the working directory. */
export function createPolicy(
  { flavour, storedDenies }: Pick<RouteModule, "flavour" | "storedDenies">,
  appRoot: string,
  isRootKnown: boolean,
  config: B4Config = {},
): Policy {
  const settings = permissionsOf(config)
  const variable = `${flavour.toUpperCase()}_PERMISSIONS_MODE`
  const override = globalThis.process?.env?.[variable]
  const mode = override || (settings.mode ?? "interactive")
  if (!MODES.includes(mode)) {
    const source = override ? variable : "permissions.mode"
    throw new Error(`${source} is ${JSON.stringify(mode)}. Use one of: ${MODES.join(", ")}.`)
  }
  const store = settings.store ? withLoggedErrors(settings.store) : fileStore(appRoot, flavour, storedDenies)
  // The working directory may not be the app's, so its permissions.json can't replace the compiled deny rules.
  const compiledDenies = settings.store || isRootKnown ? undefined : storedDenies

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
    isOperator(owner) {
      if (owner === undefined || owner === "local") return true
      const { operators = [] } = settings
      return operators === "all" ? !isVisitor(owner) : operators.some((id) => owner === `account:${id}`)
    },
    async rule(question, owner) {
      if (mode === "bypass") return "allowed"
      const saved = await stored()
      const denies = (rules: RuleSource["deny"]): boolean => own(rules, question.key)?.some(question.deniedBy) === true
      if (denies(settings.deny) || denies(saved.deny) || denies(compiledDenies)) return "forbidden"
      const allows = ({ allow }: RuleSource): boolean =>
        [question.key, keyOf(question, owner)].some((key) => own(allow, key)?.some(question.allowedBy))
      // An unattended run must not depend on what someone once answered.
      const allowing = mode === "interactive" ? [settings, saved] : [settings]
      return question.allowAlways !== false && allowing.some(allows) ? "allowed" : "unmatched"
    },
    saveAlways: (question, owner) => store.addAllow(keyOf(question, owner), question.detail.suggestedPattern),
    async verify() {
      if (mode !== "bypass") await stored()
    },
  }
}

/** The owner is part of the key, so that a store which knows nothing of owners still keeps their rules apart. */
function keyOf({ key }: Question, owner: Owner | undefined): string {
  return owner === undefined ? key : `${key}@${owner}`
}

function withLoggedErrors(store: PermissionStore): PermissionStore {
  return {
    load: () => onlyLogged("permissions.store", () => store.load()),
    addAllow: (key, pattern) => onlyLogged("permissions.store", () => store.addAllow(key, pattern)),
  }
}

function permissionsOf(config: B4Config): NonNullable<B4Config["permissions"]> {
  if (!isRecord(config) || typeof config.then === "function") {
    throw new Error("The config must be an object of settings. Rules in a function or a promise would guard nothing.")
  }
  const { permissions = {} }: B4Config = config
  const misplaced = misplacedInConfig(config)
  if (misplaced) {
    const help = 'Rules go under "permissions", in its default export'
    throw new Error(`The config's "${misplaced}" would guard nothing. ${help}.`)
  }
  if (!isRecord(permissions)) throw new Error("permissions must be an object such as { deny: { tool: [] } }.")
  checkShape(permissions, "permissions.")
  const { operators = "all" } = permissions
  if (operators !== "all" && !isStringArray(operators)) {
    throw new Error('permissions.operators must list the ids of accounts, or be "all".')
  }
  for (const { opensGate, message } of ruleFaults(permissions, ["mode", "store", "operators"])) {
    if (opensGate) throw new Error(`permissions: ${message}.`)
    warnOnce(`permissions: ${message}.`)
  }
  return permissions
}
