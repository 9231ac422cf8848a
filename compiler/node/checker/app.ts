// One app's program, kept between requests. It holds the given tools and ambient files, not the user's whole project.

import { join } from "node:path"
import type { API, Snapshot } from "typescript/sync"
import { Notes, slashed } from "./disk.js"
import type { LoadedProgram } from "./lookups.js"
import { adaptOptions } from "./options.js"
import type { Request } from "./protocol.js"
import { createFileSystemLayer } from "./typescript.js"

export class App {
  readonly notes = new Notes()
  private snapshot?: Snapshot
  private configText?: string

  /** Since the last call, only the text of the program's source files may have changed. */
  load(api: API, request: Request): LoadedProgram {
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
    const snapshot = old
      ? old.update({ fileSystem, fileNotifications: { changed }, ensurePrograms: true })
      : api.createSnapshot({ fileSystem, openProjects: [config] })
    this.snapshot = snapshot
    old?.dispose()
    const project = snapshot.getConfiguredProject(config)
    if (!project) throw new Error(`TypeScript did not load ${request.root}`)
    return { api, snapshot, project, notes: this.notes }
  }

  dispose(): void {
    this.snapshot?.dispose()
  }
}
