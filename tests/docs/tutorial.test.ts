// Follows the tutorial: writes each sample to its file, runs each command, and compares what it prints.
// Two things differ from a reader's run. Packages are linked rather than downloaded, and the server gets a free port.

import { spawn, spawnSync } from "node:child_process"
import { once } from "node:events"
import { existsSync, mkdirSync, symlinkSync } from "node:fs"
import { join } from "node:path"
import { expect, onTestFinished, test, vi } from "vitest"
import { linkPackages, repository, writeFiles } from "../support/files.js"
import { tempApp } from "../support/toolc.js"
import { codeBlocks, fileOf, readPage } from "./markdown.js"

const PRINTED_PORT = "3000"
const PROGRAMS = { toolc: "../toolc/bin/toolc.js", tsx: join(repository, "node_modules/.bin/tsx") }
const env = { ...process.env, NO_COLOR: "1", npm_config_offline: "true", npm_config_update_notifier: "false" }

function install(root: string, command: string): void {
  const names = command
    .split(" ")
    .slice(2)
    .map((name) => (name.endsWith(".tgz") ? "toolc" : name))
  linkPackages(root, names)
  mkdirSync(join(root, "node_modules/.bin"), { recursive: true })
  for (const [name, target] of Object.entries(PROGRAMS)) {
    if (names.includes(name)) symlinkSync(target, join(root, "node_modules/.bin", name))
  }
  if (!existsSync(join(root, "package.json"))) writeFiles(root, { "package.json": "{}" })
}

/** Leaves the server running until the test ends. */
async function startServer(root: string, command: string): Promise<{ port: string; output: string }> {
  const script = `${command.replace(PRINTED_PORT, "0")} 2>&1`
  const shell = spawn("sh", ["-c", script], { cwd: root, env, detached: true })
  const closed = once(shell, "close")
  onTestFinished(async () => {
    if (shell.pid && shell.exitCode === null) process.kill(-shell.pid)
    await closed
  })
  let output = ""
  shell.stdout.on("data", (chunk) => {
    output += chunk
  })
  await vi.waitFor(() => expect(output).toMatch(/:\d+\/mcp\n/), { timeout: 60_000 })
  const port = /:(\d+)\/mcp/.exec(output)?.[1] ?? ""
  return { port, output: output.replace(port, PRINTED_PORT) }
}

/** A last line of `…` stands for the rest of the output. */
function expectAsPrinted(command: string, output: string, printed: string): void {
  const start = printed.replace(/…\n$/, "")
  expect(start === printed ? output : output.slice(0, start.length), command).toBe(start)
}

// The commands are written for a POSIX shell.
test.skipIf(process.platform === "win32")("the tutorial works as printed, and its code type-checks", async () => {
  const root = tempApp()
  let port: string | undefined
  for (const block of codeBlocks(readPage("docs/tutorial.md"))) {
    if (block.language !== "console") {
      const file = fileOf({ ...block, text: block.text.replace(`:${PRINTED_PORT}/`, `:${port}/`) })
      expect(file, "a sample names its file").not.toEqual({})
      writeFiles(root, file)
      continue
    }
    for (const [, command = "", printed = ""] of block.text.matchAll(/^\$ (.*)\n((?:(?!\$ ).*\n)*)/gm)) {
      if (command.startsWith("npm install ")) {
        install(root, command)
      } else if (command.includes("--http")) {
        const server = await startServer(root, command)
        port = server.port
        expectAsPrinted(command, server.output, printed)
      } else {
        const { stdout, status } = spawnSync("sh", ["-c", `${command} 2>&1`], { cwd: root, env, encoding: "utf8" })
        expectAsPrinted(command, stdout, printed)
        expect(status, command).toBe(printed.startsWith("error") ? 1 : 0)
      }
    }
  }
  expect(port).toBeDefined()

  const run = (script: string, ...args: string[]) =>
    spawnSync(process.execPath, [join(repository, script), ...args], { cwd: root, env, encoding: "utf8" })
  expect(run("bin/toolc.js", "typegen")).toMatchObject({ status: 0, stderr: "" })
  expect(run("node_modules/typescript/bin/tsc")).toMatchObject({ status: 0, stdout: "" })
})
