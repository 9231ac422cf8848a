import { Writable } from "node:stream"

export interface KeptStdout {
  readonly output: Writable
  release(): void
}

/** Keeps stdout for the protocol: anything else written to it goes to stderr. */
export function keepStdout(): KeptStdout {
  const { stdout, stderr } = process
  const write = stdout.write
  const output = new Writable({ write: (chunk, encoding, done) => write.call(stdout, chunk, encoding, done) })
  const onError = (error: Error) => output.destroy(error)
  stdout.on("error", onError)
  stdout.write = stderr.write.bind(stderr)
  return {
    output,
    release() {
      stdout.write = write
      stdout.off("error", onError)
    },
  }
}
