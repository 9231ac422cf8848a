// An app with one agent, built by the binary and loaded through its generated route module.

import { spawnSync } from "node:child_process"
import { readFileSync } from "node:fs"
import { join } from "node:path"
import { createTools } from "../../runtime/pipeline/index.js"
import { agentFile, configFile } from "../runtime/app.js"
import { type Files, linkPackages, repository } from "../support/files.js"
import { installedApp, toolc } from "../support/toolc.js"

const compilerOptions = { strict: true, module: "nodenext", target: "es2023", skipLibCheck: true, noEmit: true }

/** A tool that returns what its `schema` made of the arguments. */
export function echoTool(imports: string, schema: string, input = "z.infer<typeof schema>"): string {
  return `${imports}
export const schema = ${schema}
/** Echo. */
export default async (input: ${input}) => input`
}

export const ZOD = 'import { z } from "zod"'

/** `tools` are the sources of the shared tools, by name. */
export function appWith(tools: Files, files: Files = {}): string {
  const root = installedApp({
    "tsconfig.json": JSON.stringify({ compilerOptions, include: ["src", ".b4/*.d.ts", ".b4/build/modules/*.ts"] }),
    "b4.config.ts": configFile(),
    "src/app/shop/index.ts": agentFile(),
    ...Object.fromEntries(Object.entries(tools).map(([name, text]) => [`src/tools/${name}.ts`, text])),
    ...files,
  })
  linkPackages(root, ["ai", "valibot", "arktype", "typebox", "@sinclair", "langchain", "@langchain"])
  return root
}

/** Each diagnostic of a command, as its code and its place. */
export function reported(root: string, ...args: string[]): string[] {
  const { diagnostics } = JSON.parse(toolc(root, ...args, "--json").stdout)
  return diagnostics.map(({ code, file, line }) => `${code} ${file.replace("src/tools/", "")}:${line}`)
}

export async function loadBuilt(root: string) {
  const { default: route } = await import(join(root, ".b4/build/modules/shop.ts"))
  return {
    route,
    tools: Object.fromEntries(createTools(route).map((tool) => [tool.name, tool])),
    manifest: JSON.parse(readFileSync(join(root, ".b4/routes/shop/tools.json"), "utf8")),
  }
}

export function typeErrors(root: string): string {
  const tsc = join(repository, "node_modules/typescript/bin/tsc")
  const { stdout, stderr, status } = spawnSync(process.execPath, [tsc], { cwd: root, encoding: "utf8" })
  return status === 0 ? "" : `${stdout}${stderr}status ${status}`
}
