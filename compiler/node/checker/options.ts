// Turns an app's compiler options, written for any version of TypeScript, into ones that version 7 takes.

import { resolve } from "node:path"

type Options = Record<string, unknown>

/** The options that can change a type or where an import leads. The others only add errors or shape the output. */
const RELEVANT = `allowArbitraryExtensions allowJs customConditions declarationDir exactOptionalPropertyTypes
  experimentalDecorators jsx jsxImportSource lib maxNodeModuleJsDepth module moduleDetection moduleResolution
  moduleSuffixes noImplicitAny noImplicitThis noUncheckedIndexedAccess outDir paths preserveSymlinks resolveJsonModule
  resolvePackageJsonExports resolvePackageJsonImports rootDir rootDirs strict strictBindCallApply
  strictBuiltinIteratorReturn strictFunctionTypes target typeRoots types useUnknownInCatchVariables`.split(/\s+/)

export function adaptOptions(given: Options): Options {
  const options: Options = {
    // Before version 6, leaving these out meant every @types package, and JSON modules where a bundler is used.
    types: ["*"],
    resolveJsonModule: true,
    jsx: "preserve",
    ...Object.fromEntries(RELEVANT.filter((name) => given[name] != null).map((name) => [name, given[name]])),
    strictNullChecks: true,
    noEmit: true,
    allowImportingTsExtensions: true,
  }
  if (/^es[35]$/i.test(`${options.target}`)) options.target = "es2015"
  // Without the basic library, TypeScript takes every array for `{}`. A name that it doesn't know loads nothing.
  if (Array.isArray(options.lib)) options.lib = ["es5", ...options.lib]
  if (/^(node|node10|classic)$/i.test(`${options.moduleResolution}`)) options.resolvePackageJsonExports = false

  const isNode = (value: unknown): boolean => /^node(1[6-9]|[2-9]\d|next)$/i.test(`${value}`)
  if (isNode(options.moduleResolution ?? options.module)) {
    if (!isNode(options.module)) options.module = "nodenext"
  } else {
    options.module = "preserve"
    options.moduleResolution = "bundler"
  }

  if (typeof given.baseUrl === "string") options.paths = withBaseUrl(given.baseUrl, given.paths)
  return options
}

/** `baseUrl` is gone. It was the base of `paths`, and the place to look for a name that no pattern matches. */
function withBaseUrl(baseUrl: string, paths: unknown): Record<string, string[]> {
  const patterns = Object.entries({ "*": ["*"], ...(typeof paths === "object" ? paths : {}) })
  return Object.fromEntries(
    patterns.map(([pattern, targets]) => [pattern, [targets].flat().map((target) => resolve(baseUrl, `${target}`))]),
  )
}
