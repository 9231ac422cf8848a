// Every real bundler behind one interface. Each bundles `src/main.js` of a folder into `dist/main.js`, with a source map.

import { join } from "node:path"
import { stripVTControlCharacters } from "node:util"
import { rspack } from "@rspack/core"
import * as esbuild from "esbuild"
import * as rolldown from "rolldown"
import * as rollup from "rollup"
import forEsbuild from "toolc/esbuild"
import forRolldown from "toolc/rolldown"
import forRollup from "toolc/rollup"
import forRspack from "toolc/rspack"
import forVite from "toolc/vite"
import forWebpack from "toolc/webpack"
import * as vite from "vite"
import webpack from "webpack"
import { repository } from "../support/files.js"

/** What a user would read after a build. */
export interface Output {
  errors: string
  warnings: string
}

export interface Bundler {
  readonly name: string
  build(root: string, options?: object): Promise<Output>
  /** Gives the function that stops it. */
  watch(root: string, onStart: () => void, onEnd: (errors: string) => void): Promise<() => Promise<unknown>>
}

const SDK = join(repository, "dist/runtime/index.js")

const withEsbuild: Bundler = {
  name: "esbuild",
  async build(root, options) {
    const result = await esbuild.build(esbuildOptions(root, [forEsbuild(options)])).catch((error) => error)
    return { errors: esbuildText(result.errors), warnings: esbuildText(result.warnings) }
  },
  async watch(root, onStart, onEnd) {
    const setup = (build) => {
      build.onStart(onStart)
      build.onEnd(({ errors }) => onEnd(esbuildText(errors)))
    }
    const context = await esbuild.context(esbuildOptions(root, [forEsbuild(), { name: "record", setup }]))
    await context.watch()
    return () => context.dispose()
  },
}

function esbuildOptions(root, plugins): esbuild.BuildOptions {
  const output = { outfile: "dist/main.js", format: "esm", sourcemap: true } as const
  return { absWorkingDir: root, entryPoints: ["src/main.js"], bundle: true, ...output, logLevel: "silent", plugins }
}

function esbuildText(messages): string {
  const lines = ({ text, location, notes }) => [
    `${location?.file}:${location?.line} ${text}`,
    ...notes.map((it) => it.text),
  ]
  return messages.flatMap(lines).join("\n")
}

/** Rollup alone knows neither TypeScript nor packages. */
const typescript: rollup.Plugin = {
  name: "typescript",
  resolveId: (id) => (id === "toolc" ? SDK : null),
  transform: (code, id) => (id.endsWith(".ts") ? esbuild.transform(code, { loader: "ts", sourcemap: true }) : null),
}

const rollupText = (log) => {
  const { message, loc } = log.errors?.[0] ?? log
  return stripVTControlCharacters(`${loc?.file}:${loc?.line} ${message}`)
}

async function followWatcher(watcher, onStart, onEnd) {
  watcher.on("event", ({ code, error, result }) => {
    if (code === "START") onStart()
    if (code === "ERROR" || code === "BUNDLE_END") onEnd(error ? rollupText(error) : "")
    return result?.close()
  })
  return () => watcher.close()
}

function rollupLike(name: string, { bundle, watch, inputFor, oneFile }): Bundler {
  const outputFor = (root) => ({ file: join(root, "dist/main.js"), sourcemap: true, ...oneFile })
  return {
    name,
    async build(root, options) {
      const warnings: string[] = []
      const onLog = (_level, log) => void warnings.push(rollupText(log))
      const written = bundle({ ...inputFor(root, options), onLog }).then((it) =>
        it.write(outputFor(root)).finally(() => it.close()),
      )
      return { errors: await written.then(() => "", rollupText), warnings: warnings.join("\n") }
    },
    watch: (root, ...listeners) => followWatcher(watch({ ...inputFor(root), output: outputFor(root) }), ...listeners),
  }
}

const withRollup = rollupLike("Rollup", {
  bundle: rollup.rollup,
  watch: rollup.watch,
  inputFor(root, options) {
    // Rollup's root is the working directory.
    process.chdir(root)
    return { input: join(root, "src/main.js"), plugins: [forRollup(options), typescript] }
  },
  oneFile: { inlineDynamicImports: true },
})

const withRolldown = rollupLike("Rolldown", {
  bundle: rolldown.rolldown,
  watch: rolldown.watch,
  inputFor: (root, options) => ({ cwd: root, input: "src/main.js", plugins: [forRolldown(options)] }),
  oneFile: { codeSplitting: false },
})

function viteBuild(root, options, more, warnings = []) {
  // Its comments name each module from the working directory.
  process.chdir(root)
  const customLogger = { ...vite.createLogger("silent"), warn: (text) => warnings.push(text) }
  const build = {
    ssr: "src/main.js",
    sourcemap: true,
    rollupOptions: { output: { codeSplitting: false, entryFileNames: "main.js" } },
    ...more,
  }
  const settings = { root, configFile: false, logLevel: "silent", customLogger, ssr: { noExternal: true } } as const
  return vite.build({ ...settings, build, plugins: [forVite(options)] })
}

const withVite: Bundler = {
  name: "Vite",
  async build(root, options) {
    const warnings: string[] = []
    const errors = await viteBuild(root, options, {}, warnings).then(() => "", rollupText)
    return { errors, warnings: warnings.join("\n") }
  },
  watch: async (root, ...listeners) => followWatcher(await viteBuild(root, {}, { watch: {} }), ...listeners),
}

function webpackLike(name: string, create, plugin): Bundler {
  const loader = join(import.meta.dirname, "typescript-loader.cjs")
  const compilerFor = (root, options?) =>
    create({
      context: root,
      mode: "production",
      entry: "./src/main.js",
      target: "node20",
      devtool: "source-map",
      experiments: { outputModule: true },
      optimization: { minimize: false },
      output: {
        path: join(root, "dist"),
        filename: "main.js",
        module: true,
        library: { type: "module" },
        asyncChunks: false,
      },
      module: { rules: [{ test: /\.ts$/, loader }] },
      plugins: [plugin(options)],
    })
  const outputOf = (error, stats): Output => {
    const { errors = [error], warnings = [] } = stats?.toJson({ all: false, errors: true, warnings: true }) ?? {}
    const text = (all) => all.map(({ message }) => stripVTControlCharacters(message)).join("\n")
    return { errors: text(errors), warnings: text(warnings) }
  }
  return {
    name,
    build(root, options) {
      const compiler = compilerFor(root, options)
      return new Promise((done) =>
        compiler.run((...result) => {
          const output = outputOf(...result)
          compiler.close(() => done(output))
        }),
      )
    },
    async watch(root, onStart, onEnd) {
      const compiler = compilerFor(root)
      compiler.hooks.watchRun.tap("record", onStart)
      const watching = compiler.watch({}, (...result) => onEnd(outputOf(...result).errors))
      return () => new Promise((done) => watching.close(done))
    },
  }
}

export const BUNDLERS: readonly Bundler[] = [
  withEsbuild,
  withVite,
  withRollup,
  withRolldown,
  webpackLike("webpack", webpack, forWebpack),
  webpackLike("Rspack", rspack, forRspack),
]
