// Finds the rules that would do nothing. The compiler makes the same checks, and both are tested on one table of cases.

import type { PermissionRules } from "../authoring/config.js"
import { isRecord, isStringArray, own } from "../values.js"

export interface RuleSource {
  readonly allow?: PermissionRules
  readonly deny?: PermissionRules
}

export interface RuleFault {
  /** Whether something that was meant to be refused would run. */
  readonly opensGate: boolean
  readonly message: string
}

/** Why a pattern can never match, if it can't. */
type Flaw = (pattern: string) => string | undefined

const ofName: Flaw = (name) => (name === "" || name.includes("*") ? "it must be a tool's whole name" : undefined)

const ofPath: Flaw = (path) => {
  if (path.includes("*")) return "`*` is no wildcard, and a folder's path covers everything in it"
  if (!/^(?:\/|[A-Za-z]:\\|\\\\)/.test(path)) return "it must be an absolute path"
  return /[\\/]\.\.?[\\/]|[\\/]\.\.$|\/\//.test(path) ? "it must have no `.`, `..` or `//`" : undefined
}

/** A star that ends a command's first two words, or a word. In `rm -rf *` and `ls *.txt` it is the shell's own. */
const STAR_AS_WILDCARD = /^(?:\S+ )?\*$|^[^*]*[\w:]\*$/

const ofCommand: Flaw = (command) => {
  if (command !== "" && !STAR_AS_WILDCARD.test(command)) return undefined
  return "it must be the words that a command starts with, and `*` is no wildcard"
}

const FLAWS: Readonly<Record<string, Flaw>> = {
  tool: ofName,
  subagent: (pair) => (/^\["\/[^"]*","[^"]+"\]$/.test(pair) ? undefined : 'it must read like `["/parent","child"]`'),
  bash: ofCommand,
  readFile: ofPath,
  writeFile: ofPath,
  listDir: ofPath,
  memory: (route) => (/^\/[^*|]*\|?$/.test(route) ? undefined : "it must read like `/route|`"),
}

/** These match by prefix, so an empty deny rule refuses everything. */
const BY_PREFIX = ["bash", "readFile", "writeFile", "listDir", "memory"]

/** Throws on rules of the wrong shape: skipping a mistyped `deny` would let its calls through. */
export function checkShape(source: { readonly allow?: unknown; readonly deny?: unknown }, prefix: string): void {
  for (const side of ["allow", "deny"] as const) {
    const rules = source[side]
    if (rules === undefined) continue
    if (!isRecord(rules)) throw new Error(`${prefix}${side} must be an object such as { "tool": ["refund"] }`)
    for (const [key, patterns] of Object.entries(rules)) {
      if (!isStringArray(patterns)) throw new Error(`${prefix}${side}.${key} must be an array of strings`)
    }
  }
}

/** `source` has the right shape. `settings` are the keys that it may have beside `allow` and `deny`. */
export function ruleFaults(source: RuleSource, settings: readonly string[]): RuleFault[] {
  const known = ["allow", "deny", ...settings]
  const faults = Object.keys(source)
    .filter((key) => !known.includes(key))
    .map((key) => ({ opensGate: !/^allow/i.test(key), message: `"${key}" is no setting. Use ${known.join(", ")}` }))
  for (const side of ["allow", "deny"] as const) {
    const report = (message: string): number => faults.push({ opensGate: side === "deny", message })
    for (const [key, patterns] of Object.entries(source[side] ?? {})) {
      // An allow rule may be one owner's, as in `tool@account:ann`.
      const flawOf = own(FLAWS, side === "allow" ? key.replace(/@.*/s, "") : key)
      if (!flawOf) report(`${side} has no key "${key}". Use ${Object.keys(FLAWS).join(", ")}`)
      for (const pattern of patterns) {
        const refusesAll = pattern === "" && side === "deny" && BY_PREFIX.includes(key)
        const flaw = refusesAll ? undefined : flawOf?.(pattern)
        if (flaw) report(`the rule ${JSON.stringify(pattern)} in ${side}.${key} can never match: ${flaw}`)
      }
    }
  }
  return faults
}
