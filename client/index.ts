// `toolc/compiler`

import { openCompiler } from "./compiler.js"
import type { Compiler, CompilerOptions } from "./types.js"

export type * from "./types.js"

/** The compiler's process starts with the first call. */
export const createCompiler: (options?: CompilerOptions) => Compiler = openCompiler
