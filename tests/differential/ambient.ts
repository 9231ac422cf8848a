// Random files that declare types without being imported. Each is one file of a text archive.

import type { Random } from "../support/random.js"
import { type Code, list, text } from "./code.js"
import { type Named, Types } from "./types.js"

/** These look as if they made a script a module. */
const RED_HERRINGS = [
  `/*\nimport "x"\nexport {}\n*/\n`,
  "// export {}\n",
  "declare namespace Aside_N {\nexport interface A {}\n}\n",
]

/** Each makes a file a module, whose own declarations are not global. */
const MODULE_MARKS = ["export {}", "  export {}", "/* A module. */ export {}", `import "type-fest"`]

/** Declares one interface in up to three files, and adds it to `names`. */
export function ambientFiles(random: Random, names: Named[]): Code[] {
  const types = new Types(random, [])
  const first = text`${types.doc(25)}interface G_N { ${types.members(1, 1)} }`
  const parts = [first, ...random.some(["e", "f"], 0, 2).map((key) => addition(types, "G_N", key))]
  const [name, wrap] = random.weighted<[string, (part: Code) => Code]>([
    [3, () => ["G_N", (part) => asGlobal(random, "", part)]],
    [1, () => ["Space_N.G_N", (part) => asGlobal(random, "declare ", text`namespace Space_N {\n${part}\n}`)]],
    [1, () => [`import("lib_N").G_N`, (part) => text`declare module "lib_N" {\n${part}\n}`]],
  ])
  const paths = random.some(["a.d.ts", "z.d.ts", "types/m.d.ts"], 3, 3)
  const files = parts.map((part, at) => text`-- ${paths[at] as string} --\n${wrap(part)}\n`)
  if (random.chance(30)) files.push(`-- decoy.d.ts --\ninterface G_N { decoy: 1 }\n${random.pick(MODULE_MARKS)}\n`)
  names.push({ name, sort: "object", parameters: [] })
  return files
}

/** Adds a field to an interface of the shared module. */
export function augmentation(random: Random, name: string): Code {
  const path = random.pick(["added.d.ts", "added.ts"])
  const added = addition(new Types(random, []), name, "g")
  return text`-- ${path} --\n${random.pick(MODULE_MARKS)}\ndeclare module "./shared.js" {\n${added}\n}\n`
}

function addition(types: Types, name: string, key: string): Code {
  return text`interface ${name} { ${types.doc(40)}${key}: ${types.of("any", 1)} }`
}

/** `modifier` is what the declaration needs at the top of a script. */
function asGlobal(random: Random, modifier: string, declaration: Code): Code {
  if (random.chance(50)) return text`${list(random.some(RED_HERRINGS, 0, 1), "")}${modifier}${declaration}`
  const opening = random.pick(["declare global {", "  declare   global {", "declare /* all */ global\n{"])
  return text`${random.pick(MODULE_MARKS)}\n${opening}\n${declaration}\n}`
}
