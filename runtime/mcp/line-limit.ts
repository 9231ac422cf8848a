// Passes whole lines on, and drops those past a size without holding them.

import { Transform, type TransformCallback } from "node:stream"

/** How much of each end of a dropped line is kept, to find its id in. */
const EDGE_BYTES = 512
const NEWLINE = 10

// A request's id comes before or after its params, so it lies within a few short members of either end.
const ID = String.raw`"id"\s*:\s*(-?\d{1,15}(?![\d.eE])|"[ !#-\[\]-~]*")`
const SHORT_MEMBER = String.raw`"(?:jsonrpc|method)"\s*:\s*"[^"]*"`
const ID_AT_START = new RegExp(String.raw`^\s*\{\s*(?:${SHORT_MEMBER}\s*,\s*)*${ID}`)
const ID_AT_END = new RegExp(String.raw`,\s*${ID}\s*(?:,\s*${SHORT_MEMBER}\s*)*\}\s*$`)

export class LineLimit extends Transform {
  #pieces: Buffer[] = []
  #bytes = 0

  constructor(
    private readonly maxBytes: number,
    private readonly onDropped: (id: string | number | undefined) => void,
  ) {
    // Each line stays a chunk of its own, so that the reader never holds more than one.
    super({ readableObjectMode: true })
  }

  override _transform(chunk: Buffer, _encoding: string, done: TransformCallback): void {
    let start = 0
    for (let end = chunk.indexOf(NEWLINE); end >= 0; end = chunk.indexOf(NEWLINE, start)) {
      this.#add(chunk.subarray(start, end))
      this.#endLine()
      start = end + 1
    }
    this.#add(chunk.subarray(start))
    done()
  }

  #add(piece: Buffer): void {
    this.#pieces.push(piece)
    this.#bytes += piece.length
    if (this.#bytes <= this.maxBytes) return
    const held = Buffer.concat(this.#pieces)
    this.#pieces = [held.subarray(0, EDGE_BYTES), held.subarray(-EDGE_BYTES)]
  }

  #endLine(): void {
    if (this.#bytes <= this.maxBytes) {
      this.push(Buffer.concat([...this.#pieces, Buffer.of(NEWLINE)]))
    } else {
      const [start = "", end = ""] = this.#pieces.map(String)
      const id = (ID_AT_START.exec(start) ?? ID_AT_END.exec(end))?.[1]
      this.onDropped(id === undefined ? undefined : JSON.parse(id))
    }
    this.#pieces = []
    this.#bytes = 0
  }
}
