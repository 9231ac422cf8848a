// Bundles each compiler/node/<job>/main.ts into compiler/core/embedded/<job>.mjs, which the binary includes.
// The bundles are committed, so that `cargo install` needs no Node, and are not minified, so that they can be reviewed.
// With --check, only reports those that are stale.

import assert from "node:assert/strict"
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { fileURLToPath } from "node:url"
import { buildSync } from "esbuild"

const root = fileURLToPath(new URL("..", import.meta.url))

for (const job of readdirSync(join(root, "compiler/node"))) {
  const entry = `compiler/node/${job}/main.ts`
  if (!existsSync(join(root, entry))) continue
  const [output] = buildSync({
    absWorkingDir: root,
    entryPoints: [entry],
    bundle: true,
    format: "cjs",
    platform: "node",
    target: "node20",
    write: false,
    banner: { js: `// Generated from ${entry} by \`npm run embed\`.` },
    // Without a name, each line of a stack trace holds the whole script.
    footer: { js: `//# sourceURL=toolc-${job}.mjs` },
  }).outputFiles
  assert(output)
  const bundle = `compiler/core/embedded/${job}.mjs`
  const target = join(root, bundle)
  if (existsSync(target) && readFileSync(target, "utf8") === output.text) continue
  if (process.argv.includes("--check")) {
    console.error(`${bundle} is stale: run \`npm run embed\``)
    process.exitCode = 1
  } else {
    writeFileSync(target, output.text)
  }
}
