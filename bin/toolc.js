#!/usr/bin/env node
// Plain JavaScript, so that it can say what is wrong when the install scripts did not run.

import { existsSync } from "node:fs"

const cli = new URL("../dist/commands/launcher.js", import.meta.url)
try {
  if (!existsSync(cli)) {
    throw new Error(
      "toolc is not built. Install it again with scripts allowed, or run `npm run build` in its checkout.",
    )
  }
  /** @type {typeof import("../commands/launcher.js")} */
  const { main } = await import(cli.href)
  process.exitCode = await main(process.argv.slice(2))
} catch (error) {
  console.error(`error: ${error instanceof Error ? error.message : error}`)
  process.exitCode = 1
}
