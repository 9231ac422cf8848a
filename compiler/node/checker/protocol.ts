// What the child and compiler/core/src/build/checker/protocol.rs say to each other.

export interface Request {
  root: string
  compilerOptions: Record<string, unknown>
  ambientFiles: string[]
  tools: string[]
  /** The result type of every tool, and not only of those that have an `outputSchema`. */
  wantsOutputs: boolean
  /** The parent builds once and exits. */
  isOneShot: boolean
  /** What the parent still holds of an earlier reply. Absent if no answer can be kept. */
  previous: Previous | null
}

export interface Previous {
  /** The tools that have an answer. */
  tools: string[]
  /** The files whose content has changed since. */
  changed: string[]
  state: string
}

export type Reply = { noTypeScript: string } | { update: Update }

export interface Update {
  /** For the tools whose previous answer may no longer hold. */
  answers: Record<string, Answer>
  lookups: Lookups
  /** They add to those of the earlier replies, and don't replace them. */
  keepsLookups: boolean
  /** What else the child has learned, which the parent only hands back. */
  state: string
}

/** All that the answers depend on. */
export interface Lookups {
  /** The program's files. */
  read: string[]
  /** The other files that TypeScript looked for, whether or not it found them. */
  sought: string[]
  /** The folders in which any file that comes or goes may matter. */
  listed: string[]
  /** The folders that it looked for, and found or not. */
  folders: string[]
  missingFolders: string[]
}

export interface Answer {
  /** What each `Place` indexes. TypeScript's own libraries are the empty string. */
  files: string[]
  call?: Call
  /** Absent if the tool has no `schema`. */
  schema?: SchemaKind
  /** The input of the tool's `schema` if that has a type, and otherwise its first parameter. */
  input: Graph
  /** The output of its `outputSchema` if that has a type, and otherwise its result. */
  output?: { schema?: SchemaKind; graph: Graph }
}

export type SchemaKind = "standard" | "standardWithJson" | "json" | "aiSdk" | "invalid"

export interface Graph {
  /** The first is the root. Empty if there are faults. */
  nodes: ShapeNode[]
  faults: Fault[]
}

/** Offsets are in UTF-8 bytes, after any byte order mark. */
export interface Place {
  file: number
  start: number
  end: number
}

export interface Call {
  isRunObject: boolean
  input: "absent" | "optional" | "required"
  signatures: number
  origin?: Place
}

export type Leaf =
  | "any"
  | "never"
  | "undefined"
  | "null"
  | "boolean"
  | "number"
  | "string"
  | "nonPrimitive"
  | { booleanLiteral: boolean }
  /** As JavaScript prints it, so that no digit is lost on the way. */
  | { numberLiteral: string }
  | { stringLiteral: string }
  | { template: { texts: string[]; holes: Hole[] } }
  | { notJson: { name: string; method?: string } }

export type Hole = "string" | "number" | "bigInt"

export type ShapeNode =
  | Leaf
  | { array: number }
  | { tuple: { elements: number[]; required: number; rest?: number } }
  | { object: { fields: Field[]; indexes: { key: number; value: number }[] } }
  | { union: number[] }
  | { decorated: { value: number; name: string; members: Decoration[] } }

/** A member that an object type requires of the primitive or the array beside it. */
export interface Decoration {
  name: string
  /** Its type has at most one value, or is a symbol. */
  isTag: boolean
  /** Its value, if that is one string. */
  text?: string | undefined
}

export interface Field {
  name: string
  optional: boolean
  shape: number
  declarations: Declaration[]
}

export interface Declaration {
  place: Place
  /** What `Doc::in_gap` reads. Absent if it holds no doc comment. */
  gap?: string
  /** These are as in the `Comment` of declarations.ts. */
  case: number
  isMoved: boolean
  isLent: boolean
  isSchema: boolean
}

export type FaultKind =
  "unresolvedImport" | "unresolvedName" | "notJson" | "invalidType" | "tooLarge" | "noTool" | "badTool"

export type Step = { field: string } | "element" | "entry"

export interface Fault {
  kind: FaultKind
  message: string
  help: string
  origin?: Place
  path: Step[]
}
