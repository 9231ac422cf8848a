// Loads the ES modules of TypeScript's client. They are some eighty, and Node's own loader takes over twice as long,
// because it seeks the real path and the package.json of each, and keeps no bytecode.

import { readFileSync } from "node:fs"
import { createRequire, isBuiltin } from "node:module"
import { dirname, join } from "node:path"
import { pathToFileURL } from "node:url"
import { type Module, SourceTextModule, SyntheticModule } from "node:vm"
import { type Bytecode, BytecodeFile } from "./bytecode.js"

/** The modules of which much is called. Bytecode for all the functions of the others would cost more than it saves. */
const BUSY = /api.(sync|node.node|path|source|fsCall)|ast.is/

/** The namespace of each of `entries`, which are of the package whose package.json is at `manifest`. */
export async function loadModules(manifest: string, version: string, entries: string[]): Promise<unknown[]> {
  const file = BytecodeFile.of(version)
  const stored = file?.read()
  const made: Bytecode | undefined = file && !stored ? new Map() : undefined
  const modules = new Map<string, Module>()

  function compile(path: string): Module {
    const [source, name] = [readFileSync(path, "utf8"), path.slice(dirname(manifest).length)]
    const compiled = (cachedData?: Buffer): SourceTextModule =>
      new SourceTextModule(source, {
        identifier: path,
        cachedData,
        initializeImportMeta: (meta) => Object.assign(meta, { url: pathToFileURL(path).href }),
      })
    if (made) {
      const module = BUSY.test(name) ? eagerly(compiled) : compiled()
      made.set(name, (module as Module as Module & { createCachedData(): Buffer }).createCachedData())
      return module
    }
    try {
      return compiled(stored?.get(name))
    } catch {
      // V8 refuses bytecode that was made under other flags.
      return compiled()
    }
  }

  function moduleAt(path: string): Module {
    const module = modules.get(path) ?? (isBuiltin(path) ? builtIn(path) : compile(path))
    modules.set(path, module)
    return module
  }

  const namespaces: unknown[] = []
  for (const module of entries.map(moduleAt)) {
    if (module.status === "unlinked") {
      await module.link((specifier, { identifier }) => {
        const isRelative = specifier.startsWith(".")
        return moduleAt(isRelative ? join(identifier, "..", specifier) : createRequire(identifier).resolve(specifier))
      })
    }
    await module.evaluate()
    namespaces.push(module.namespace)
  }
  if (made) file?.write(made)
  return namespaces
}

/** V8 otherwise compiles a function at its first call, when it is too late to store the module's bytecode. */
function eagerly<T>(compile: () => T): T {
  const { setFlagsFromString } = process.getBuiltinModule("node:v8")
  setFlagsFromString("--no-lazy")
  try {
    return compile()
  } finally {
    setFlagsFromString("--lazy")
  }
}

function builtIn(name: string): Module {
  const members = process.getBuiltinModule(name)
  const exports = Object.entries({ ...members, default: members })
  return new SyntheticModule(
    exports.map(([key]) => key),
    function () {
      for (const [key, value] of exports) this.setExport(key, value)
    },
  )
}
