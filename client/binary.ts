// Finds the `toolc` executable that belongs to this package.

import { existsSync, readdirSync, readFileSync } from "node:fs"
import { createRequire } from "node:module"
import { delimiter, dirname, join, resolve } from "node:path"
import { fileURLToPath } from "node:url"

export const packageRoot = findPackageRoot()
const platform = `${process.platform}-${process.arch}${usesMusl() ? "-musl" : ""}`
const name = process.platform === "win32" ? "toolc.exe" : "toolc"

const REMEDY =
  "Install the tarball for this platform, install from the git URL with Rust present, " +
  "or set TOOLC_BINARY to a binary that you built."

/** Where `npm pack` puts this platform's binary. */
export const packedBinary = join(packageRoot, "native", platform, name)

/** This file runs from `dist/client`. In a bundle it has left the package, which must then be installed. */
function findPackageRoot(): string {
  const isInPackage = import.meta.url?.endsWith("/dist/client/binary.js")
  if (isInPackage) return fileURLToPath(new URL("../../", import.meta.url))
  return join(createRequire(resolve(process.argv[1] ?? "index.js")).resolve("toolc"), "../../..")
}

/** Node's diagnostic report would say so too, but takes as long to make as a whole build. */
function usesMusl(): boolean {
  const maps = "/proc/self/maps"
  return process.platform === "linux" && existsSync(maps) && readFileSync(maps, "latin1").includes("/ld-musl-")
}

export function packageVersion(): string {
  return JSON.parse(readFileSync(join(packageRoot, "package.json"), "utf8")).version
}

export function findBinary(): string {
  if (process.env.TOOLC_BINARY) return resolve(process.env.TOOLC_BINARY)
  const built = ["release", "debug"].map((profile) => join(packageRoot, "target", profile, name))
  const found = [...built, packedBinary].find((path) => existsSync(path))
  if (found) return found
  if (existsSync(join(packageRoot, "Cargo.toml"))) {
    throw new Error(`toolc's binary is not built. Run \`cargo build --release\` in ${packageRoot}`)
  }
  const native = join(packageRoot, "native")
  const others = existsSync(native) ? readdirSync(native).filter((other) => other !== platform) : []
  const contents = others.length > 0 ? `, only for ${others.join(", ")}` : ""
  throw new Error(`This copy of toolc has no binary for ${platform}${contents}. ${REMEDY}`)
}

/** The checker runs on this Node. An editor may have started it by its full path, with another on the PATH, or none. */
export function binaryEnvironment(): NodeJS.ProcessEnv {
  return { ...process.env, PATH: [dirname(process.execPath), process.env.PATH].filter(Boolean).join(delimiter) }
}

export function cannotRun(binary: string, cause: string): Error {
  const guess = existsSync(binary) ? "It may be damaged, or built for another system or C library" : "It does not exist"
  return new Error(`toolc can't run ${binary} on ${platform} (${cause}). ${guess}. ${REMEDY}`)
}
