import type { B4Config, PermissionRules } from "../authoring/config.js"
import type { Flavour } from "../flavour.js"
import { isRecord, own } from "../values.js"
import type { Question } from "./questions.js"
import { checkRules, fileStore } from "./store.js"

/** What the mode and the rules say, before any person does. */
export interface Policy {
  rule(question: Question): Promise<"allowed" | "forbidden" | "unmatched">
  /** Whether an unmatched question may go to a person. */
  readonly interactive: boolean
  saveAlways(question: Question): Promise<void>
  /** Throws if the stored rules cannot be read. */
  verify(): Promise<void>
}

interface RuleSource {
  readonly allow?: PermissionRules
  readonly deny?: PermissionRules
}

const MODES = ["interactive", "non-interactive", "bypass"]

export function createPolicy(appRoot: string, flavour: Flavour, settings: B4Config["permissions"] = {}): Policy {
  const variable = `${flavour.toUpperCase()}_PERMISSIONS_MODE`
  const mode = process.env[variable] || (settings.mode ?? "interactive")
  if (!MODES.includes(mode)) {
    const source = process.env[variable] ? variable : "permissions.mode"
    throw new Error(`${source} is ${JSON.stringify(mode)}. Use one of: ${MODES.join(", ")}.`)
  }
  checkRules(settings, "permissions.")
  const store = settings.store ?? fileStore(appRoot, flavour)

  async function sources(): Promise<RuleSource[]> {
    if (mode !== "interactive") return [settings]
    const stored = await store.load()
    if (!isRecord(stored)) throw new Error("permissions.store.load() must return { allow, deny }.")
    checkRules(stored, "permissions.store.load().")
    return [settings, stored]
  }

  return {
    interactive: mode === "interactive",
    async rule(question) {
      if (mode === "bypass") return "allowed"
      const all = await sources()
      const rules = (side: keyof RuleSource): string[] => all.flatMap((source) => own(source[side], question.key) ?? [])
      if (rules("deny").some(question.deniedBy)) return "forbidden"
      return question.allowAlways !== false && rules("allow").some(question.allowedBy) ? "allowed" : "unmatched"
    },
    saveAlways: (question) => store.addAllow(question.key, question.detail.suggestedPattern),
    async verify() {
      await sources()
    },
  }
}
