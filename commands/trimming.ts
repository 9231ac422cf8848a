// Leaves out of a bundle what its server would load at each start and never use.

import { readFile } from "node:fs/promises"
import type { Plugin } from "esbuild"

/** A statement at the top level, whose further lines are indented or close a bracket. */
const SCHEMA_DECLARATION = /^(const \w+Schema = )(.*(?:\n[\t}\])].*)*);$/gm

/**
 * The SDK builds some 200 schemas as it loads, of which a server uses a few. esbuild can't tell that this has no
 * effect.
 */
export const WITHOUT_UNUSED_SCHEMAS: Plugin = {
  name: "without-unused-schemas",
  setup: (pass) =>
    pass.onLoad({ filter: /[\\/]@modelcontextprotocol[\\/]core[\\/]dist[\\/][^\\/]+\.mjs$/ }, async ({ path }) => ({
      contents: (await readFile(path, "utf8")).replace(SCHEMA_DECLARATION, "$1/* @__PURE__ */ (() => $2)();"),
    })),
}

/** zod's `z` holds its messages in every language, which only an app that names `locales` can reach. */
export const WITHOUT_LOCALES: Plugin = {
  name: "without-locales",
  setup: (pass) =>
    pass.onLoad({ filter: /[\\/]zod[\\/]v4[\\/]locales[\\/]index\.js$/ }, () => ({ contents: "export {}" })),
}

/**
 * Turns `import { z }` into `import * as z` in minified code, since only then does esbuild leave out the members that
 * nothing reads. `entries` are the paths of the entry points of zod that the code imports.
 */
export function withZodAsNamespace(code: string, entries: ReadonlySet<string>): string {
  const literals = new Set([...entries].map((entry) => JSON.stringify(entry)))
  return code.replace(/\bimport\{([\w$ ,]+)\}from("[^"]+")/g, (statement, names: string, path: string) => {
    if (!literals.has(path)) return statement
    const importOf = (name: string): string =>
      /^z( as |$)/.test(name) ? `*as ${name.split(" ").at(-1)} ` : `{${name}}`
    return names
      .split(",")
      .map((name) => `import${importOf(name)}from${path}`)
      .join(";")
  })
}
