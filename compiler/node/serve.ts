// The child's end of compiler/core/src/build/node.rs: one line of JSON in, one out.

import { readSync, writeSync } from "node:fs"
import { Worker } from "node:worker_threads"

// Stdin is read on a thread of its own, so that its end is noticed even while a request blocks the main thread.
// The first kill takes the whole process group. Windows has none, and ends a process's children with it.
const READER = `
  const input = require("node:fs").createReadStream("", { fd: 0 })
  require("node:readline")
    .createInterface({ input })
    .on("line", (line) => require("node:worker_threads").parentPort.postMessage(line))
    .on("close", () => {
      try { process.kill(-process.pid, "SIGKILL") } finally { process.kill(process.pid, "SIGKILL") }
    })`

/** Answers requests, one at a time, until the parent goes. An exception ends the process, and the parent reports it. */
export function serve<Request, Reply>(answer: (request: Request) => Reply | Promise<Reply>): void {
  new Worker(READER, { eval: true }).on("message", async (line: string) => {
    try {
      write(1, `toolc-reply ${JSON.stringify(await answer(JSON.parse(line)))}\n`)
    } catch (error) {
      write(2, `${error instanceof Error ? error.stack : error}\n`)
      // An orderly exit would wait for the pending read of stdin.
      process.kill(process.pid, "SIGKILL")
    }
  })
}

/** As `serve`, for answers that never take long. It spares the start of a thread. */
export function serveBriefly<Request, Reply>(answer: (request: Request) => Reply): void {
  let parts: Buffer[] = []
  for (;;) {
    const buffer = Buffer.allocUnsafe(1 << 16)
    const part = buffer.subarray(0, readSync(0, buffer))
    if (part.length === 0) return
    parts.push(part)
    // The parent sends nothing after a request until it has the reply.
    if (part.at(-1) !== 10) continue
    write(1, `toolc-reply ${JSON.stringify(answer(JSON.parse(Buffer.concat(parts).toString())))}\n`)
    parts = []
  }
}

/** Restarts the parent's timeout. */
export function showProgress(): void {
  write(1, "\n")
}

function write(descriptor: number, text: string): void {
  const bytes = Buffer.from(text)
  for (let written = 0; written < bytes.length; ) {
    try {
      written += writeSync(descriptor, bytes, written)
    } catch (error) {
      // Node makes the pipe non-blocking once anything touches `process.stdout`.
      if ((error as NodeJS.ErrnoException).code !== "EAGAIN") throw error
    }
  }
}
