// In a bundle, `import.meta` tells where the one file is. A source that looks for its neighbours by it won't find them.

import { readFile } from "node:fs/promises"
import { extname, resolve } from "node:path"
import { type Loader, type Message, type Metafile, type TransformFailure, transform } from "esbuild"
import { packageRoot } from "../client/binary.js"

const SCRIPT = /\.[cm]?[jt]sx?$/
const PLACE = /^import\.meta\.(?:url|dirname|filename|resolve)\b/
const HELP =
  "A file that is found from here is not in the bundle. Import it, with a loader in the config's `bundle.loaders`, " +
  "or deploy it beside server.mjs and read it from the working directory."

/** A warning for each time that one of the app's own files in the bundle asks where it is. */
export async function placeWarnings({ outputs }: Metafile, folder: string): Promise<Message[]> {
  const ownFiles = Object.values(outputs)
    .flatMap(({ inputs }) => Object.entries(inputs))
    .filter(
      ([file, { bytesInOutput }]) => bytesInOutput > 0 && SCRIPT.test(file) && !/node_modules\/|\.zip\//.test(file),
    )
    .map(([file]) => file)
  const warnings: Message[] = []
  for (const file of ownFiles) {
    const path = resolve(folder, file)
    if (!path.startsWith(resolve(packageRoot, "dist"))) warnings.push(...(await warningsOf(file, path)))
  }
  return warnings
}

async function warningsOf(sourcefile: string, path: string): Promise<Message[]> {
  // A plugin's module is on no disk.
  const text = await readFile(path, "utf8").catch(() => "")
  if (!text.includes("import.meta")) return []
  const loader = extname(path).replace(/^\.[cm]?/, "") as Loader
  // A target that lacks `import.meta` has the parser point at each use, and at no comment or string.
  const parsing = transform(text, { sourcefile, loader, supported: { "import-meta": false } })
  // Without the app's tsconfig it may also find errors, as in a parameter's decorator.
  const { warnings } = await parsing.catch((failure: TransformFailure) => failure)
  return warnings.flatMap((warning) => {
    const { lineText = "", column = 0 } = warning.location ?? {}
    const [use] = PLACE.exec(Buffer.from(lineText).subarray(column).toString()) ?? []
    if (warning.id !== "empty-import-meta" || !use) return []
    const text = `In the bundle, \`${use}\` is that of server.mjs, and not of this source`
    return { ...warning, id: "", text, notes: [{ text: HELP, location: null }] }
  })
}
