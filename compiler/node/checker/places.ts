// Places in source files, as the parent counts them.

import type { Node, SourceFile } from "typescript/ast"
import type { Comment } from "./declarations.js"
import type { Declaration, Place } from "./protocol.js"
import { isBuiltIn } from "./typescript.js"

/** Offsets are TypeScript's: UTF-16 code units. */
export interface Span {
  file: SourceFile
  start: number
  end: number
}

export function spanOf(node: Node): Span {
  return { file: node.getSourceFile(), start: node.getStart(), end: node.end }
}

/** Numbers the files of one answer. */
export class Places {
  private readonly numbers = new Map<string, number>()

  get files(): string[] {
    return [...this.numbers.keys()].map((path) => (isBuiltIn(path) ? "" : path))
  }

  place({ file, start, end }: Span): Place {
    const number = this.numbers.get(file.fileName) ?? this.numbers.size
    this.numbers.set(file.fileName, number)
    return { file: number, start: byteOffset(file, start), end: byteOffset(file, end) }
  }

  declaration({ node, ...rest }: Comment): Declaration {
    return { place: this.place(spanOf((node as { name?: Node }).name ?? node)), gap: gapBefore(node), ...rest }
  }
}

/** The text before a member, if it holds a doc comment. */
export function gapBefore(member: Node): string | undefined {
  const gap = member.getSourceFile().text.slice(Math.max(0, member.pos - 1), member.getStart())
  return gap.includes("/**") ? wellFormed(gap) : undefined
}

/** Replaces lone surrogates, which Rust's strings can't hold. */
export function wellFormed(text: string): string {
  return text.replace(/\p{Surrogate}/gu, "\ufffd")
}

const STRIDE = 256
/** For each file, the byte offset of every `STRIDE`th code unit. */
const milestones = new WeakMap<SourceFile, number[]>()

function byteOffset(file: SourceFile, offset: number): number {
  const known = milestones.get(file) ?? [0]
  milestones.set(file, known)
  const last = Math.floor(offset / STRIDE)
  for (let at = known.length - 1; at < last; at++) {
    known.push((known[at] ?? 0) + byteLength(file.text, at * STRIDE, (at + 1) * STRIDE))
  }
  return (known[last] ?? 0) + byteLength(file.text, last * STRIDE, offset)
}

/** Each half of a surrogate pair counts as two bytes, so a range may split one. */
function byteLength(text: string, start: number, end: number): number {
  let bytes = 0
  for (let at = start; at < end; at++) {
    const unit = text.charCodeAt(at)
    bytes += unit < 0x80 ? 1 : unit < 0x800 || (unit & 0xf800) === 0xd800 ? 2 : 3
  }
  return bytes
}
