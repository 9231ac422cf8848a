// Stopping a command with all that it has started.

import { execFile } from "node:child_process"
import { win32 } from "node:path"

const isWindows = process.platform === "win32"

/** For `spawn`. Elsewhere the command leads a process group. On Windows, being detached would only open a console. */
export const STOPPABLE = { detached: !isWindows, windowsHide: true } as const

/** It is no error if the command has ended by itself. */
export function killTree(pid: number | undefined): void {
  if (pid === undefined) return
  if (isWindows) {
    // By its full path, since Windows would look in the working directory first.
    const taskkill = win32.join(process.env.SystemRoot ?? "C:\\Windows", "System32", "taskkill.exe")
    execFile(taskkill, ["/pid", String(pid), "/t", "/f"], { windowsHide: true }, () => {})
    return
  }
  try {
    process.kill(-pid, "SIGKILL")
  } catch {}
}
