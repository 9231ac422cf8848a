// Apps in a temp folder, and the binary that compiles them.

import { spawnSync } from "node:child_process"
import { readFileSync, rmSync } from "node:fs"
import { join } from "node:path"
import { binary, linkPackages, tempFolder, writeFiles } from "../support/files.js"

export interface Result {
  apps: { checkerTools: number }[]
  diagnostics: {
    severity: string
    code: string
    file: string
    line: number
    rendered: string
    tools: { file: string }[]
  }[]
  verification?: { compared: number; different: number; skipped: number }
}

export class App {
  readonly root = tempFolder("toolc checker é-")

  constructor(files: Record<string, string>, packages: string[] = []) {
    this.write({
      "package.json": `{ "type": "module" }`,
      "b4.config.ts": "export default {}",
      "tsconfig.json": `{ "compilerOptions": { "strict": true, "lib": ["es2022"], "module": "nodenext" } }`,
      ...files,
    })
    linkPackages(this.root, packages)
  }

  write(files: Record<string, string>): void {
    writeFiles(this.root, files)
  }

  /** Warnings are left out. */
  run(args: string[], { command = binary, env = {} } = {}): Result & { status: number | null } {
    const options = { cwd: this.root, encoding: "utf8", env: { ...process.env, ...env } } as const
    const { status, stdout } = spawnSync(command, [...args, "--json"], options)
    const result: Result = JSON.parse(stdout)
    return { ...result, status, diagnostics: result.diagnostics.filter(({ severity }) => severity === "error") }
  }

  manifest(slug = "index"): string {
    return readFileSync(join(this.root, ".b4/routes", slug, "tools.json"), "utf8")
  }

  remove(): void {
    rmSync(this.root, { recursive: true })
  }
}
