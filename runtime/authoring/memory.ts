export interface MemoryDefinition {
  /** The schema of `remember`'s `data`: a Standard Schema such as Zod's. */
  readonly schema: unknown
  readonly kind?: "semantic" | "episodic" | "procedural" | "reflection"
  readonly [setting: string]: unknown
}

/** Declares a route's memory: the default export of its `memory.ts`. */
export function defineMemory<Definition extends MemoryDefinition>(definition: Definition): Definition {
  return definition
}
