// The official client, on each version of the protocol.

import { Client } from "@modelcontextprotocol/client"
import { onTestFinished } from "vitest"

export const PROTOCOLS = [
  ["2025-11-25", "legacy"],
  ["2026-07-28", { pin: "2026-07-28" }],
]

/** A client that can ask a person only if `answer` is given. */
export async function connect(transport, { mode = "legacy", answer, sample, onChanged } = {}) {
  const client = new Client(
    { name: "test", version: "1" },
    {
      versionNegotiation: { mode },
      capabilities: { ...(answer && { elicitation: { form: {} } }), ...(sample && { sampling: {} }) },
      listChanged: onChanged && { tools: { onChanged, debounceMs: 0 } },
    },
  )
  if (answer) client.setRequestHandler("elicitation/create", ({ params }) => answer(params))
  if (sample) client.setRequestHandler("sampling/createMessage", ({ params }) => sample(params))
  onTestFinished(() => client.close())
  await client.connect(transport)
  const call = (name, args, options) => client.callTool({ name, arguments: args }, options)
  const text = async (name, args) => (await call(name, args)).content[0].text
  const names = async () => (await client.listTools()).tools.map((tool) => tool.name)
  return { client, call, text, names }
}
