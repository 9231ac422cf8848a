import { spawn } from "node:child_process"
import { once } from "node:events"
import { constants } from "node:os"
import type { Readable } from "node:stream"
import { commandQuestion } from "../permissions/questions.js"
import type { Pipeline } from "../pipeline/pipeline.js"
import { head, isStringArray } from "../values.js"
import { type Capability, type CapabilitySettings, declared } from "./catalog.js"
import { killTree, STOPPABLE } from "./process-tree.js"

interface Command {
  readonly command: string
}

/** The status that `timeout(1)` gives. */
const TIMED_OUT = 124

/** What any program may need. The server's other variables hold its secrets. */
const PLAIN_VARIABLES =
  /^(?:PATH|HOME|USER|LOGNAME|SHELL|TERM|TZ|LANG|LANGUAGE|LC_\w+|TMPDIR|TMP|TEMP|PATHEXT|SYSTEMROOT|SYSTEMDRIVE|WINDIR|COMSPEC|USERPROFILE)$/i

export function runBash(
  { route, workspace }: Pipeline,
  { bash = {}, sandbox, backends }: CapabilitySettings,
): Capability {
  if (sandbox || backends?.exec) {
    const cause = `toolc does not provide the config's ${sandbox ? "sandbox" : "backends.exec"}, so runBash would run on this host`
    throw new Error(`${route.pathname}: ${cause}. Deny runBash, or remove the setting.`)
  }
  const { timeoutMs = 120_000, maxOutputChars = 100_000, env = [] } = bash
  if (!isStringArray(env)) throw new Error("bash.env must list the names of variables.")
  const isPassed = ([name]: [string, unknown]): boolean => PLAIN_VARIABLES.test(name) || env.includes(name)
  return {
    ...declared("runBash"),
    display: {
      icon: "run",
      running: ({ command }: Command) => `Run ${command}`,
      done: ({ command }: Command) => `Ran ${command}`,
    },
    async run({ command }: Command, { signal }, { permit }) {
      await permit(commandQuestion(command))
      signal.throwIfAborted()

      const shell = spawn("bash", ["-c", command], {
        cwd: workspace.root,
        env: Object.fromEntries(Object.entries(process.env).filter(isPassed)),
        ...STOPPABLE,
        stdio: ["ignore", "pipe", "pipe"],
      })
      const stdout = collect(shell.stdout, maxOutputChars)
      const stderr = collect(shell.stderr, maxOutputChars)
      let stopped = false
      const stop = (): void => {
        stopped = true
        killTree(shell.pid)
        shell.stdout.destroy()
        shell.stderr.destroy()
      }
      const timer = setTimeout(stop, timeoutMs)
      signal.addEventListener("abort", stop)
      try {
        await once(shell, "close")
      } finally {
        clearTimeout(timer)
        signal.removeEventListener("abort", stop)
      }
      signal.throwIfAborted()
      if (stopped) {
        return { stdout: stdout(), stderr: `${stderr()}\n[stopped after ${timeoutMs} ms]`, exitCode: TIMED_OUT }
      }
      const exitCode = shell.exitCode ?? 128 + constants.signals[shell.signalCode ?? "SIGKILL"]
      return { stdout: stdout(), stderr: stderr(), exitCode }
    },
  }
}

/** Keeps the start of a stream, and drains the rest so that the command is not blocked. */
function collect(stream: Readable, limit: number): () => string {
  let kept = ""
  let total = 0
  stream.setEncoding("utf8").on("data", (chunk: string) => {
    if (total < limit) kept = head(kept + chunk, limit)
    total += chunk.length
  })
  return () => (total > kept.length ? `${kept}\n[${total - kept.length} more characters were cut]` : kept)
}
