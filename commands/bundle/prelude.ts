// A bundle's first module. It runs before any of the app's, which may read files or print while they load.

import { dirname } from "node:path"
import { fileURLToPath } from "node:url"
import { stackOf } from "../../runtime/mcp/stack.js"
import { type KeptStdout, keepStdout } from "../../runtime/mcp/stdout.js"
import { messageOf } from "../../runtime/values.js"
import { type Flags, readFlags, USAGE } from "./flags.js"

const BUILD_FOLDER = /[\\/]\.(?:b4|dawn)[\\/]mcp$/

function prepare(): Flags {
  try {
    const read = readFlags(process.argv.slice(2))
    if (read.help) {
      console.log(USAGE)
      process.exit()
    }
    // A client starts a server in any folder, so that one can't stand for the app's.
    process.chdir(read.cwd ?? dirname(fileURLToPath(import.meta.url)).replace(BUILD_FOLDER, "/"))
    return read
  } catch (error) {
    console.error(`error: ${messageOf(error)}\n\n${USAGE}`)
    process.exit(2)
  }
}

export const flags: Flags = prepare()
// Every source has this file's `import.meta.url`. One that compares the two would take itself for the program, and run
// what it does only as a script, such as resetting a database.
process.argv[1] = process.execPath
export const stdout: KeptStdout | undefined = flags.http ? undefined : keepStdout()

// Node would print the minified source around the throw.
process.on("uncaughtException", (error) => {
  console.error(`error: ${stackOf(error)}`)
  process.exit(1)
})
