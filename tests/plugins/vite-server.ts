import toolc from "toolc/vite"
import * as vite8 from "vite"
import { expect, onTestFinished } from "vitest"
import { type App, compilersOf, eventually, type Reader } from "./app.js"

export function configFor(app: App, config = {}, log: string[] = []) {
  const record = (message: string) => void log.push(message)
  const customLogger = { ...vite8.createLogger("silent"), error: record, warn: record }
  return { root: app.root, configFile: false, logLevel: "silent", customLogger, plugins: [toolc()], ...config }
}

export async function devServer(app: App, config = {}, vite = vite8) {
  const log: string[] = []
  const server = await vite.createServer(
    configFor(app, { server: { middlewareMode: true, ws: false }, ...config }, log),
  )
  const runner = vite.createServerModuleRunner(server.environments.ssr, {
    hmr: { logger: false },
    sourcemapInterceptor: false,
  })
  onTestFinished(async () => {
    await runner.close()
    await server.close()
    expect(compilersOf(app.root)).toEqual([])
  })
  const main = () => runner.import("/src/main.ts")
  const read: Reader = {
    support: async () => (await main()).support,
    pathnames: async () => Object.keys((await main()).routes),
    failure: (text) => eventually(() => expect(main()).rejects.toThrow(text || undefined)),
  }
  return { server, runner, read, log }
}
