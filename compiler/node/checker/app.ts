// One app's program, kept between requests. It holds the given tools and ambient files, not the user's whole project.

import { join } from "node:path"
import type { API, Project, Snapshot } from "typescript/sync"
import { callbacks, Notes, slashed } from "./disk.js"
import { adaptOptions } from "./options.js"
import type { Lookups, Request } from "./protocol.js"
import { createFileSystemLayer, isBuiltIn, ts } from "./typescript.js"
import { throughYarn } from "./yarn.js"

/** TypeScript's processes, which all apps share, by whether they report their lookups. */
const apis = new Map<boolean, API>()
/** Those of the app which was loaded last. */
let currentNotes = new Notes()

export class App {
  readonly api: API
  private readonly notes = new Notes()
  private snapshot?: Snapshot
  private configText?: string

  /** Noting lookups makes a program load a third slower. */
  constructor(
    root: string,
    readonly notesLookups: boolean,
  ) {
    // V8 would optimize the callbacks' code just while TypeScript needs every processor.
    if (notesLookups) process.getBuiltinModule("node:v8").setFlagsFromString("--interrupt-budget=4000000")
    this.api =
      apis.get(notesLookups) ?? new ts.API({ cwd: root, fs: notesLookups ? callbacks(() => currentNotes) : undefined })
    apis.set(notesLookups, this.api)
  }

  /** Since the last call, only the text of the program's source files may have changed. */
  load(request: Request): Project {
    currentNotes = this.notes
    // It lies in the app, because TypeScript looks for `types` from there.
    const config = slashed(join(request.root, "tsconfig.toolc-virtual.json"))
    const text = JSON.stringify({
      compilerOptions: adaptOptions(request.compilerOptions),
      files: [...request.ambientFiles, ...request.tools],
    })
    const fileSystem = text === this.configText ? undefined : createFileSystemLayer([[config, text]])
    this.configText = text

    const old = this.snapshot
    const changed = request.previous?.changed ?? []
    this.snapshot = old
      ? old.update({ fileSystem, fileNotifications: { changed }, ensurePrograms: true })
      : this.api.createSnapshot({ fileSystem, openProjects: [config] })
    old?.dispose()
    const project = this.snapshot.getConfiguredProject(config)
    if (!project) throw new Error(`TypeScript did not load ${request.root}`)
    return project
  }

  lookups({ program }: Project, manifest: string): Lookups | null {
    if (!this.notesLookups) return null
    const { sought, listed, missingFolders } = this.notes
    const sources = program.getSourceFileNames().filter((path) => !isBuiltIn(path))
    const read = new Set([slashed(manifest), ...sources.map(throughYarn)])
    const others = [...sought].filter((path) => !read.has(path))
    return { read: [...read], sought: others, listed: [...listed], missingFolders: [...missingFolders] }
  }

  dispose(): void {
    this.snapshot?.dispose()
  }
}
