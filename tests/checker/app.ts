// Apps in a temp folder, and the binary that compiles them.

import { spawnSync } from "node:child_process"
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, symlinkSync, writeFileSync } from "node:fs"
import { tmpdir } from "node:os"
import { dirname, join, resolve } from "node:path"

export const BINARY = resolve("target/debug/toolc")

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
  readonly root = realpathSync(mkdtempSync(join(tmpdir(), "toolc checker é-")))

  constructor(files: Record<string, string>, packages: string[] = []) {
    this.write({
      "package.json": `{ "type": "module" }`,
      "b4.config.ts": "export default {}",
      "tsconfig.json": `{ "compilerOptions": { "strict": true, "lib": ["es2022"], "module": "nodenext" } }`,
      ...files,
    })
    mkdirSync(join(this.root, "node_modules"), { recursive: true })
    for (const name of packages) {
      symlinkSync(resolve("node_modules", name), join(this.root, "node_modules", name), "junction")
    }
  }

  write(files: Record<string, string>): void {
    for (const [path, text] of Object.entries(files)) {
      mkdirSync(dirname(join(this.root, path)), { recursive: true })
      writeFileSync(join(this.root, path), text)
    }
  }

  /** Warnings are left out. */
  run(args: string[], { binary = BINARY, env = {} } = {}): Result & { status: number | null } {
    const options = { cwd: this.root, encoding: "utf8", env: { ...process.env, ...env } } as const
    const { status, stdout } = spawnSync(binary, [...args, "--json"], options)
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
