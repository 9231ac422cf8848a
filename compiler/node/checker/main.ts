// The checker engine's child: asks TypeScript 7 for the input types that the native evaluator declined.

import { existsSync, realpathSync } from "node:fs"
import { join } from "node:path"
import type { API } from "typescript/sync"
import { serve, showProgress } from "../serve.js"
import { answerAll } from "./answers.js"
import { App } from "./app.js"
import { callbacks, slashed } from "./disk.js"
import type { Answer, Reply, Request } from "./protocol.js"
import { loadTypeScript, manifest, ts } from "./typescript.js"

const apps = new Map<string, App>()
/** The app being served, whose disk the checker reads. */
let app = new App()
let api: API | undefined

serve(async (request: Request): Promise<Reply> => {
  // The binary may have been replaced since it started.
  const executable = existsSync(request.executable) ? realpathSync(request.executable) : request.executable
  const reason = await loadTypeScript([executable, join(request.root, "package.json")])
  if (reason) return { noTypeScript: reason }
  api ??= new ts.API({ cwd: request.root, fs: callbacks(() => app.disk) })

  const old = apps.get(request.root)
  app = old?.canFollow(request) ? old : new App()
  apps.set(request.root, app)
  const project = app.load(api, request)
  if (old !== app) old?.dispose()
  showProgress()

  const { disk, imports } = app
  if (manifest) disk.read(slashed(manifest))
  disk.noteLinks()
  imports.update(api, project, disk.hashes)
  const tools = staleTools(request)
  const answers = answerAll(api, project, tools, request.wantsOutputs)
  return {
    update: {
      answers: Object.fromEntries(tools.map((tool, at) => [tool, answers[at] as Answer])),
      files: Object.fromEntries(disk.hashes),
      missing: [...disk.missing],
      context: imports.context,
    },
  }
})

function staleTools({ tools, previous }: Request): string[] {
  const { disk, imports } = app
  if (previous?.context !== imports.context) return tools
  const affected = imports.affected((path) => previous.files[path] !== disk.hashes.get(path))
  const answered = new Set(previous.tools)
  return tools.filter((tool) => !answered.has(tool) || affected.has(slashed(tool)))
}
