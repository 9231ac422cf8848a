// The workspace's files, kept in memory.

import { basename, dirname } from "node:path"

const files = new Map<string, string>()

export const shelf = {
  realPath: async (path: string) => path,
  listDir: async (folder: string) =>
    [...files.keys()].filter((path) => dirname(path) === folder).map((path) => basename(path)),
  async readFile(path: string) {
    const text = files.get(path)
    if (text === undefined) throw new Error(`There is no file ${basename(path)}.`)
    return text
  },
  async writeFile(path: string, content: string) {
    files.set(path, content)
    return { bytesWritten: Buffer.byteLength(content) }
  },
}
