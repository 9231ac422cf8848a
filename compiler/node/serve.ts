// The child's end of compiler/core/src/build/node.rs: one line of JSON in, one out.

import { readSync, writeSync } from "node:fs"

/** Answers requests, one at a time, until the parent goes. An exception ends the process, and the parent reports it. */
export async function serve<Request, Reply>(answer: (request: Request) => Reply | Promise<Reply>): Promise<void> {
  for (let line = readLine(); line !== undefined; line = readLine()) {
    write(`toolc-reply ${JSON.stringify(await answer(JSON.parse(line)))}\n`)
  }
}

/** Restarts the parent's timeout. */
export function showProgress(): void {
  write("\n")
}

function readLine(): string | undefined {
  const parts: Buffer[] = []
  // The parent sends nothing after a request until it has the reply.
  while (parts.at(-1)?.at(-1) !== 10) {
    const buffer = Buffer.allocUnsafe(1 << 16)
    const length = readSync(0, buffer)
    if (length === 0) return undefined
    parts.push(buffer.subarray(0, length))
  }
  return Buffer.concat(parts).toString()
}

function write(text: string): void {
  const bytes = Buffer.from(text)
  for (let written = 0; written < bytes.length; ) {
    try {
      written += writeSync(1, bytes, written)
    } catch (error) {
      // Node makes the pipe non-blocking once anything touches `process.stdout`.
      if ((error as NodeJS.ErrnoException).code !== "EAGAIN") throw error
    }
  }
}
