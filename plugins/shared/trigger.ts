import { randomUUID } from "node:crypto"
import { rmSync, writeFileSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"

/** Bundlers have no call that starts a rebuild, so they are given a file to watch. It exists from the first `pull`. */
export class Trigger {
  readonly path = join(tmpdir(), `toolc-${randomUUID()}`)

  pull(): void {
    writeFileSync(this.path, randomUUID())
  }

  remove(): void {
    rmSync(this.path, { force: true })
  }
}
