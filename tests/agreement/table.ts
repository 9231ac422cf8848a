// The compiler and the runtime each have their own copy of a few rules. These tests hold both to one table of cases.

import { readFileSync } from "node:fs"
import { join } from "node:path"
import { repository } from "../support/files.js"

export const table = (name: string) =>
  JSON.parse(readFileSync(join(repository, `testdata/agreement/${name}.json`), "utf8"))
