// Ways of timing toolc from outside, as a user waits for it. Memory needs GNU time and Linux's /proc.

import assert from "node:assert/strict"
import { execFileSync, spawn, spawnSync } from "node:child_process"
import { on } from "node:events"
import { readFileSync, rmSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { createInterface } from "node:readline"
import { setTimeout as sleep } from "node:timers/promises"

export const median = (list: readonly number[]): number =>
  list.toSorted((a, b) => a - b)[list.length >> 1] ?? Number.NaN

export function timed(command: string, args: readonly string[], env: NodeJS.ProcessEnv = {}): number {
  const started = performance.now()
  execFileSync(command, args, { stdio: ["ignore", "ignore", "inherit"], env: { ...process.env, ...env } })
  return performance.now() - started
}

/** An edit: the text `anchor` in `file` is a description, which shows in `manifest`. */
export interface Edit {
  readonly file: string
  readonly anchor: string
  readonly manifest: string
}

export class Subject {
  constructor(
    private readonly bin: string,
    readonly root: string,
    private readonly flags: readonly string[] = [],
    private readonly outputs: readonly string[] = [".b4"],
  ) {}

  run(command = "typegen", env: NodeJS.ProcessEnv = {}): number {
    return timed(this.bin, [command, "--cwd", this.root, ...this.flags], env)
  }

  clean(): this {
    for (const folder of this.outputs) rmSync(join(this.root, folder), { recursive: true, force: true })
    return this
  }

  coldPeakMb(): number {
    const args = ["-f", "%M", this.bin, "typegen", "--cwd", this.clean().root, ...this.flags]
    const { status, stderr } = spawnSync("/usr/bin/time", args, { encoding: "utf8" })
    assert.equal(status, 0, stderr)
    return Number(stderr.trim().split("\n").at(-1)) / 1024
  }

  /** Runs `use` beside a watcher that has finished its first build. */
  async watching<T>(use: (watcher: Watcher) => Promise<T>): Promise<T> {
    const args = ["watch", "--json", "--cwd", this.root, ...this.flags]
    // Some changes make an error on purpose, which the watcher would print.
    const child = spawn(this.bin, args, { stdio: ["ignore", "pipe", "ignore"] })
    const builds = on(createInterface(child.stdout), "line")
    try {
      await builds.next()
      await sleep(1000)
      return await use(new Watcher(this.root, child.pid ?? 0, builds))
    } finally {
      child.kill()
    }
  }
}

class Watcher {
  private edits = 0

  constructor(
    private readonly root: string,
    private readonly pid: number,
    private readonly builds: AsyncIterator<unknown>,
  ) {}

  /** The median time from a save until the watcher has reported a build, and the manifest shows the change. */
  async editMs({ file, anchor, manifest }: Edit, count = 21, pauseMs = 50): Promise<number> {
    const original = readFileSync(join(this.root, file), "utf8")
    const times: number[] = []
    for (let index = 0; index <= count; index++) {
      const marker = index < count ? `Edit ${this.edits++}.` : anchor
      const started = performance.now()
      writeFileSync(join(this.root, file), original.replace(anchor, marker))
      do {
        await this.builds.next()
        times[index] = performance.now() - started
      } while (!readFileSync(join(this.root, manifest), "utf8").includes(marker))
      if (pauseMs) await sleep(pauseMs)
    }
    return median(times)
  }

  /** The median time from a change, which is given its number, until the watcher has reported a build. */
  async changeMs(change: (index: number) => void, count = 21): Promise<number> {
    const times: number[] = []
    for (let index = 0; index < count; index++) {
      const started = performance.now()
      change(index)
      await this.builds.next()
      times.push(performance.now() - started)
      await sleep(100)
    }
    return median(times)
  }

  residentMb(): number {
    return Number(/VmRSS:\s+(\d+)/.exec(readFileSync(`/proc/${this.pid}/status`, "utf8"))?.[1]) / 1024
  }

  async idleCpuMs(seconds: number): Promise<number> {
    const used = (): number => {
      const [user, system] = readFileSync(`/proc/${this.pid}/stat`, "utf8").split(" ").slice(13, 15)
      return (Number(user) + Number(system)) * 10
    }
    await sleep(500)
    const before = used()
    await sleep(seconds * 1000)
    return used() - before
  }
}
