// One app's program, kept between requests. It holds the given tools and ambient files, not the user's whole project.

import { join } from "node:path"
import type { API, Project, Snapshot } from "typescript/sync"
import { Disk, slashed } from "./disk.js"
import { ImportGraph } from "./imports.js"
import { adaptOptions } from "./options.js"
import type { Request } from "./protocol.js"

export class App {
  readonly disk = new Disk()
  readonly imports = new ImportGraph()
  private snapshot?: Snapshot

  /** Whether `load` can bring this program up to date. Only the text of its source files may have changed. */
  canFollow({ previous }: Request): boolean {
    const sources = new Set<string>(this.snapshot?.getProjects()[0]?.program.getSourceFileNames())
    return previous?.changed.every((path) => sources.has(slashed(path))) ?? false
  }

  load(api: API, request: Request): Project {
    // It lies in the app, because TypeScript looks for `types` from there.
    const config = slashed(join(request.root, "tsconfig.toolc-virtual.json"))
    const text = JSON.stringify({
      compilerOptions: adaptOptions(request.compilerOptions),
      files: [...request.ambientFiles, ...request.tools],
    })
    const changed = [...(request.previous?.changed ?? []), ...(this.disk.virtual.get(config) === text ? [] : [config])]
    this.disk.virtual.set(config, text)

    const old = this.snapshot
    this.snapshot = old
      ? old.update({ fileNotifications: { changed }, ensurePrograms: true })
      : api.createSnapshot({ openProjects: [config] })
    old?.dispose()
    const project = this.snapshot.getConfiguredProject(config)
    if (!project) throw new Error(`TypeScript did not load ${request.root}`)
    return project
  }

  dispose(): void {
    this.snapshot?.dispose()
  }
}
