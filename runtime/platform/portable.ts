// `#platform` where there is no disk. What needs one refuses, and says what to do instead.

import type * as Node from "./node.js"

const NO_DISK = "this bundle was not made for Node, so it has no file system"

export const absoluteRoot: typeof Node.absoluteRoot = (appRoot) => appRoot

export const withoutRoot: typeof Node.withoutRoot = (text) => text

export const withoutLocalPath: typeof Node.withoutLocalPath = (error) => error

export const separator: string = "/"

export const resolvePath: typeof Node.resolvePath = (folder, path) => {
  const steps: string[] = []
  for (const step of (path.startsWith("/") ? path : `${folder}/${path}`).split("/")) {
    if (step === "..") steps.pop()
    else if (step !== "" && step !== ".") steps.push(step)
  }
  return `/${steps.join("/")}`
}

const refuse = (): Promise<never> =>
  Promise.reject(new Error(`ctx.fs is not available: ${NO_DISK}. Set backends.filesystem in the config.`))

export const localFiles: typeof Node.localFiles = {
  readFile: refuse,
  readBinaryFile: refuse,
  writeFile: refuse,
  listDir: refuse,
  realPath: refuse,
  lstat: refuse,
}

export const fileStore: typeof Node.fileStore = (appRoot, flavour, deny) => {
  const name = `.${flavour}/permissions.json`
  return {
    async load() {
      // A bundler that was not told its target gives this file to Node too. The deny rules there must not be passed over.
      if (globalThis.process?.getBuiltinModule?.("fs")?.existsSync(`${appRoot}/${name}`)) {
        throw new Error(`${name} cannot be read: ${NO_DISK}. Bundle with the export condition "node".`)
      }
      return { deny }
    },
    async addAllow() {
      throw new Error(`Always cannot be saved: ${NO_DISK}. Approve once, or set permissions.store in the config.`)
    },
  }
}
