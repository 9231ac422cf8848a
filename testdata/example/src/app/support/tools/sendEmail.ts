import type { ToolDisplay } from "toolc"

interface Email {
  /** The customer's address. */
  readonly to: string
  readonly subject: string
  /** Plain text, without a signature. */
  readonly body: string
  readonly cc?: readonly string[]
}

export const display = {
  icon: "web",
  running: ({ to }) => `Email ${to}`,
  done: ({ to }) => `Emailed ${to}`,
} satisfies ToolDisplay<Email>

/** Send the customer an email. */
export default async (input: Email) => ({ queuedFor: [input.to, ...(input.cc ?? [])] })
