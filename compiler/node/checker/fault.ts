import type { Span } from "./places.js"
import type { Fault } from "./protocol.js"

/** A fault whose place is not yet in the parent's terms. */
export interface RawFault extends Omit<Fault, "origin" | "path"> {
  span?: Span | undefined
  path?: Fault["path"] | undefined
}
