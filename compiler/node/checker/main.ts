// The checker engine's child: asks TypeScript 7 for the input types that the native evaluator declined.

import { existsSync, realpathSync } from "node:fs"
import { join } from "node:path"
import type { Project } from "typescript/sync"
import { serve, showProgress } from "../serve.js"
import { answerAll } from "./answers.js"
import { App } from "./app.js"
import { slashed } from "./disk.js"
import { ErrorFinder } from "./errors.js"
import { affectedBy, type Edit, hasSameRequests, type ImportGraph, readGraph } from "./imports.js"
import type { Answer, Reply, Request } from "./protocol.js"
import { loadTypeScript, manifest } from "./typescript.js"
import { usesPlugAndPlay } from "./yarn.js"

/** What the parent keeps for the next request, which may come to another process. */
interface State {
  graph: ImportGraph
  /** As `ErrorFinder.soundDeclarations` gives them. */
  sound: string[]
}

const apps = new Map<string, App>()

// TypeScript is written in Go, whose collector otherwise takes a quarter of the time of loading a program.
process.env.GOGC ??= "400"
process.env.GOMEMLIMIT ??= `${Math.floor(process.availableMemory())}`

// The binary may have been replaced since it started.
const [, , binary = ""] = process.argv
const executable = existsSync(binary) ? realpathSync(binary) : binary
// The parent may start this process well before it has a request.
loadTypeScript([executable]).then(() => serve(answer))

async function answer(request: Request): Promise<Reply> {
  const reason = await loadTypeScript([executable, join(request.root, "package.json")])
  if (reason) return { noTypeScript: reason }
  const state: State | undefined = request.previous ? JSON.parse(request.previous.state) : undefined
  const edited = request.previous?.changed ?? []
  // Any other change, as to a package, may lead imports elsewhere.
  const isEdit = state && edited.every((path) => path in state.graph.modules)
  const edit = isEdit ? { before: state.graph, edited: new Set(edited) } : undefined
  const { app, project, graph } = load(request, edit)

  const affected = edit && affectedBy(edit, graph)
  const answered = new Set(request.previous?.tools)
  const tools = request.tools.filter((tool) => !affected || affected.has(slashed(tool)) || !answered.has(tool))
  const finder = new ErrorFinder(app.api, project, new Set(affected && state?.sound))
  const answers = answerAll(app.api, project, finder, tools, request.wantsOutputs)
  return {
    update: {
      answers: Object.fromEntries(tools.map((tool, at) => [tool, answers[at] as Answer])),
      lookups: app.lookups(project, manifest),
      state: JSON.stringify({ graph, sound: finder.soundDeclarations() } satisfies State),
    },
  }
}

/** Most edits leave the imports as they were. The parent then has all the lookups, and a new process need note none. */
function load(request: Request, edit: Edit | undefined): { app: App; project: Project; graph: ImportGraph } {
  const loadInto = (app: App): ReturnType<typeof load> => {
    const [old, project] = [apps.get(request.root), app.load(request)]
    apps.set(request.root, app)
    // Only now, so that the new program could take over its parsed files.
    if (old !== app) old?.dispose()
    showProgress()
    return { app, project, graph: readGraph(app.api, project, edit) }
  }
  if (edit) {
    const mayKnowLookups = !usesPlugAndPlay && request.tools.every((tool) => slashed(tool) in edit.before.modules)
    const loaded = loadInto(apps.get(request.root) ?? new App(request.root, !mayKnowLookups))
    if (loaded.app.notesLookups || hasSameRequests(loaded.graph, edit.before)) return loaded
  }
  return loadInto(new App(request.root, true))
}
