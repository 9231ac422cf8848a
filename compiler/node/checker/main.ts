// The checker engine's child: asks TypeScript 7 for the input types that the native evaluator declined.

import { existsSync, realpathSync } from "node:fs"
import { join } from "node:path"
import type { API } from "typescript/sync"
import { serve, showProgress } from "../serve.js"
import { answerAll } from "./answers.js"
import { App } from "./app.js"
import { callbacks, slashed } from "./disk.js"
import { ErrorFinder } from "./errors.js"
import { affectedBy, type ImportGraph, newReferences, readGraph } from "./imports.js"
import { lookupsOf, NO_LOOKUPS } from "./lookups.js"
import type { Answer, Reply, Request } from "./protocol.js"
import { loadTypeScript, ts } from "./typescript.js"
import { usesPlugAndPlay } from "./yarn.js"

/** What the parent keeps for the next request, which may come to another process. */
interface State {
  graph: ImportGraph
  /** As `ErrorFinder.soundDeclarations` gives them. */
  sound: string[]
}

const apps = new Map<string, App>()
/** The app being served, whose lookups are noted. */
let app = new App()
let running: { api: API; notesLookups: boolean } | undefined

// The binary may have been replaced since it started.
const [, , binary = ""] = process.argv
const executable = existsSync(binary) ? realpathSync(binary) : binary
// The parent may start this process well before it has a request.
loadTypeScript([executable]).then(() => serve(answer))

async function answer(request: Request, mustNote = false): Promise<Reply> {
  const reason = await loadTypeScript([executable, join(request.root, "package.json")])
  if (reason) return { noTypeScript: reason }

  const state: State | undefined = request.previous ? JSON.parse(request.previous.state) : undefined
  const edited = request.previous?.changed ?? []
  // Any other change, as to a package, may lead imports elsewhere.
  const isEdit = state && edited.every((path) => path in state.graph.modules)
  const edit = isEdit ? { before: state.graph, edited: new Set(edited) } : undefined

  // Most edits change no import, so a process that serves only one tries first without the cost of noting lookups.
  const isKnown = (path: string): boolean => edit !== undefined && slashed(path) in edit.before.modules
  const mayGoWithout = request.isOneShot && !usesPlugAndPlay && !mustNote && request.tools.every(isKnown)
  const { api, notesLookups } = typeScriptFor(request, !mayGoWithout)

  const old = apps.get(request.root)
  app = edit && old ? old : new App()
  apps.set(request.root, app)
  const loaded = app.load(api, request)
  // Only now, so that the new program could take over its parsed files.
  if (old !== app) old?.dispose()
  showProgress()

  const { project } = loaded
  const graph = readGraph(api, project, edit)
  const affected = edit && affectedBy(edit, graph)
  const references = newReferences(graph, edit?.before)
  const isAsBefore = affected && references.length === 0 && Object.keys(graph.modules).every(isKnown)
  if (!isAsBefore && !notesLookups) return answer(request, true)

  const answered = new Set(request.previous?.tools)
  const tools = request.tools.filter((tool) => !affected || affected.has(slashed(tool)) || !answered.has(tool))
  const finder = new ErrorFinder(api, project, new Set(affected && state?.sound))
  const answers = answerAll(api, project, finder, tools, request.wantsOutputs)
  return {
    update: {
      answers: Object.fromEntries(tools.map((tool, at) => [tool, answers[at] as Answer])),
      lookups: isAsBefore ? NO_LOOKUPS : lookupsOf(loaded, references),
      keepsLookups: edit !== undefined,
      state: JSON.stringify({ graph, sound: finder.soundDeclarations() } satisfies State),
    },
  }
}

/** One process serves all apps. It is replaced if it notes no lookups, and has to. */
function typeScriptFor({ root, isOneShot }: Request, notesLookups: boolean): NonNullable<typeof running> {
  if (running && (running.notesLookups || !notesLookups)) return running
  running?.api.close()
  apps.clear()
  // TypeScript is written in Go, whose collector by default takes a quarter of the time of loading a program.
  process.env.GOGC ??= isOneShot ? "3000" : "400"
  process.env.GOMEMLIMIT ??= `${Math.floor(process.availableMemory() / 2)}`
  running = { api: new ts.API({ cwd: root, fs: notesLookups ? callbacks(() => app.notes) : undefined }), notesLookups }
  return running
}
