// The manual's pages, as far as tests read them.

import { readdirSync, readFileSync } from "node:fs"
import { join } from "node:path"
import { repository } from "../support/files.js"

export interface Block {
  readonly language: string
  readonly text: string
}

export const MANUAL = readdirSync(join(repository, "docs"))
  .filter((name) => name.endsWith(".md"))
  .map((name) => `docs/${name}`)

export const PAGES = ["README.md", "CHANGELOG.md", ...MANUAL]

const FENCED = /^ *```(\w*)\n(.*?)^ *```$/gms

export function readPage(path: string): string {
  return readFileSync(join(repository, path), "utf8").replaceAll("\r\n", "\n")
}

export function codeBlocks(page: string): Block[] {
  return Array.from(page.matchAll(FENCED), ([, language = "", text = ""]) => ({ language, text }))
}

export function withoutCodeBlocks(page: string): string {
  return page.replace(FENCED, "")
}

/** The samples that name their file in a first line such as `// src/tools/refund.ts`. */
export function fileOf({ language, text }: Block): Record<string, string> {
  const path = language === "ts" ? /^\/\/ (\S+\.ts)\n/.exec(text)?.[1] : undefined
  return path ? { [path]: text } : {}
}
