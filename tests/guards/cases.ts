// One table of guards, which every host must apply alike.

import { expect } from "vitest"

const DENIED = expect.stringMatching(/^\[B4_E3001\]|denied/)
export const FORBIDDEN = expect.stringMatching(/^\[B4_E3001\] .*a deny rule forbids it/)
export const stored = (rules) => ({ ".b4/permissions.json": JSON.stringify({ version: 1, ...rules }) })
export const denying = { deny: { tool: ["pay"] } }

interface Case {
  readonly scope?: object
  readonly permissions?: object
  readonly files?: Record<string, string>
  /** The `n` of each call. */
  readonly calls?: number[]
  readonly approves?: (shown: string) => boolean
  readonly told: unknown[]
  readonly asks?: number
}

export const CASES: Record<string, Case> = {
  "a tool with no gate runs": { told: ["Paid 1."] },
  "a tool that only matches runs": { scope: { only: ["p*"], approve: ["other*"] }, told: ["Paid 1."] },
  "a pattern asks for approval": { scope: { approve: ["p*"] }, told: [DENIED], asks: 1 },
  "the stricter of two patterns holds": {
    scope: { approve: ["pay", { tool: "*", allowAlways: false }] },
    files: stored({ allow: { tool: ["pay"] } }),
    told: [DENIED],
    asks: 1,
  },
  "a deny rule holds for a tool with no gate": { permissions: denying, told: [FORBIDDEN] },
  "a stored deny rule holds": { files: stored(denying), told: [FORBIDDEN] },
  "a stored deny rule holds in an unattended run": {
    files: stored(denying),
    permissions: { mode: "non-interactive" },
    told: [FORBIDDEN],
  },
  "a custom store's deny rule holds": { permissions: { store: { load: async () => denying } }, told: [FORBIDDEN] },
  "a deny rule beats an allow rule": {
    scope: { approve: ["pay"] },
    permissions: denying,
    files: stored({ allow: { tool: ["pay"] } }),
    told: [FORBIDDEN],
  },
  "a deny rule beats a constraint": {
    scope: { constrain: { pay: () => true } },
    permissions: denying,
    told: [FORBIDDEN],
  },
  "bypass ignores rules": {
    scope: { approve: ["pay"] },
    permissions: { ...denying, mode: "bypass" },
    told: ["Paid 1."],
  },
  "bypass keeps constraints": {
    scope: { constrain: { pay: () => "Shut." } },
    permissions: { mode: "bypass" },
    told: ["Shut."],
  },
  "an allow rule spares the question": {
    scope: { approve: ["pay"] },
    files: stored({ allow: { tool: ["pay"] } }),
    told: ["Paid 1."],
  },
  "an unattended run ignores a stored Always": {
    scope: { approve: ["pay"] },
    files: stored({ allow: { tool: ["pay"] } }),
    permissions: { mode: "non-interactive" },
    told: [DENIED],
  },
  "allowAlways: false ignores an allow rule": {
    scope: { approve: [{ tool: "pay", allowAlways: false }] },
    permissions: { allow: { tool: ["pay"] } },
    told: [DENIED],
    asks: 1,
  },
  "an approval is for its own call": {
    scope: { approve: ["pay"] },
    calls: [1, 2],
    approves: (shown) => shown.includes('"n":2'),
    told: [DENIED, "Paid 2."],
    asks: 2,
  },
  "a constraint's reason is shown": {
    scope: { constrain: { pay: () => ({ approve: true, reason: "Over budget." }) } },
    approves: (shown) => shown.includes("Over budget."),
    told: ["Paid 1."],
    asks: 1,
  },
  "a constraint that throws denies": {
    scope: { constrain: { pay: () => Promise.reject(new Error("down")) } },
    told: [DENIED],
  },
  "bad arguments are never asked about": {
    scope: { approve: ["pay"] },
    calls: ["one"],
    told: [expect.stringContaining("input.n: expected number")],
  },
}
