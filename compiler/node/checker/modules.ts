// Loads the ES modules of TypeScript's client. They are some eighty, and Node's own loader takes half as long again,
// because it seeks the real path and the package.json of each.

import { readFileSync } from "node:fs"
import { createRequire, isBuiltin } from "node:module"
import { join } from "node:path"
import { pathToFileURL } from "node:url"
import { type Module, SourceTextModule, SyntheticModule } from "node:vm"

const modules = new Map<string, Module>()

export async function loadModule<T>(path: string): Promise<T> {
  const module = moduleAt(path)
  if (module.status === "unlinked") {
    await module.link((specifier, { identifier }) => {
      const isRelative = specifier.startsWith(".")
      return moduleAt(isRelative ? join(identifier, "..", specifier) : createRequire(identifier).resolve(specifier))
    })
  }
  await module.evaluate()
  return module.namespace as T
}

function moduleAt(path: string): Module {
  const module = modules.get(path) ?? (isBuiltin(path) ? builtIn(path) : compile(path))
  modules.set(path, module)
  return module
}

function compile(path: string): Module {
  return new SourceTextModule(readFileSync(path, "utf8"), {
    identifier: path,
    initializeImportMeta: (meta) => Object.assign(meta, { url: pathToFileURL(path).href }),
  })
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
