// Walks input types breadth first. All tools advance together, so a level of all of them costs a few round trips.

import type { Node } from "typescript/ast"
import type { API, Checker, Type } from "typescript/sync"
import { showProgress } from "../serve.js"
import { type Description, describe, type Member } from "./describe.js"
import type { RawFault } from "./fault.js"
import { closure } from "./imports.js"
import { type Places, spanOf } from "./places.js"
import type { ShapeNode, Step } from "./protocol.js"
import { batch } from "./typescript.js"

/** Levels of fields and elements, not counting a return to a type already seen. */
const MAX_DEPTH = 200
/** Distinct object, array, tuple and union types in one input. */
const MAX_TYPES = 20_000

const STEPS: Partial<Record<Description["kind"], Step>> = { array: "element", tuple: "element", object: "entry" }

/** Where a walk starts. An object of schemas has a description of its own, since no type says what it takes. */
export interface Root {
  type: Type
  description?: Description
}

/** A type of one input, with the first way there. */
interface Visit {
  id: number
  type: Type
  depth: number
  parent?: Visit
  step?: Step | undefined
  /** The nearest field on the way that is written somewhere. */
  field?: Node | undefined
}

export class Walk {
  readonly faults: RawFault[] = []
  /** Where TypeScript gave up, if it did. */
  error?: Pick<RawFault, "span" | "path">
  readonly members: Member[] = []
  frontier: Visit[] = []
  private readonly visits = new Map<Type, Visit>()
  private composites = 0

  constructor(
    private readonly descriptions: ReadonlyMap<Type, Description>,
    private readonly root: Root,
  ) {
    this.add({ type: root.type, depth: 0 })
  }

  /** Moves one level on. Each type of the frontier must have its description. */
  advance(): void {
    for (const visit of this.frontier.splice(0)) {
      const description = this.describe(visit.type)
      const enter = (type: Type, step?: Step, field = visit.field): void =>
        this.add({ type, parent: visit, step, field, depth: visit.depth + (step ? 1 : 0) })
      if (description.kind === "error") this.error ??= locate(visit)
      if (description.kind === "inexact") this.faults.push({ ...inexact(description.name), ...locate(visit) })
      if (description.kind === "object") {
        this.members.push(...description.members)
        for (const { name, type, declarations } of description.members) enter(type, { field: name }, declarations[0])
        for (const { key } of description.indexes) enter(key, "entry")
      }
      const step = STEPS[description.kind]
      for (const part of unnamedParts(description)) enter(part, step)

      if (description.kind !== "leaf") this.composites++
      if (visit.depth > MAX_DEPTH || this.composites > MAX_TYPES) {
        const { span, path } = locate(visit)
        this.faults.push({ ...tooLarge(visit.depth > MAX_DEPTH), span, path: path?.slice(0, 3) })
        this.frontier = []
        return
      }
    }
  }

  /** Whether `any` or `unknown` stands in `type` outside its fields. It may be what is left of an error. */
  isLoose(type: Type = this.root.type): boolean {
    return [...closure([type], (each) => unnamedParts(this.describe(each)))].some((each) => {
      const description = this.describe(each)
      return description.kind === "error" || (description.kind === "leaf" && description.leaf === "any")
    })
  }

  /** The graph, for a walk that ended without faults or errors. */
  nodes(places: Places): ShapeNode[] {
    const nodes: ShapeNode[] = []
    // The value inside a decorated node has no type of its own, so it comes after all that have.
    const values: ShapeNode[] = []
    for (const type of this.visits.keys()) {
      const description = this.describe(type)
      const node = this.node(description, places)
      if (description.decorated) {
        nodes.push({ decorated: { ...description.decorated, value: this.visits.size + values.length } })
        values.push(node)
      } else {
        nodes.push(node)
      }
    }
    return [...nodes, ...values]
  }

  private node(it: Description, places: Places): ShapeNode {
    const id = (type: Type): number => (this.visits.get(type) as Visit).id
    switch (it.kind) {
      case "leaf":
        return it.leaf
      case "array":
        return { array: id(it.element) }
      case "tuple":
        return { tuple: { elements: it.elements.map(id), required: it.required, rest: it.rest && id(it.rest) } }
      case "union":
        return { union: it.types.map(id) }
      case "object": {
        const fields = it.members.map(({ name, optional, type, comments }) => ({
          name,
          optional,
          shape: id(type),
          declarations: comments.map((comment) => places.declaration(comment)),
        }))
        return { object: { fields, indexes: it.indexes.map(({ key, value }) => ({ key: id(key), value: id(value) })) } }
      }
      default:
        throw new Error(`a walk that met an ${it.kind} type has no shape`)
    }
  }

  private describe(type: Type): Description {
    return (type === this.root.type && this.root.description) || (this.descriptions.get(type) as Description)
  }

  private add(arrival: Omit<Visit, "id">): void {
    if (this.visits.has(arrival.type)) return
    const visit = { ...arrival, id: this.visits.size }
    this.visits.set(visit.type, visit)
    this.frontier.push(visit)
  }
}

/** Walks from each root to the end. `descriptions` keeps what was learned for later calls. */
export function walkAll(
  api: API,
  checker: Checker,
  descriptions: Map<Type, Description>,
  roots: (Root | undefined)[],
): (Walk | undefined)[] {
  const walks = roots.map((root) => root && new Walk(descriptions, root))
  let active = walks.filter((walk) => walk !== undefined)
  while (active.length > 0) {
    const frontier = new Set(active.flatMap((walk) => walk.frontier.map(({ type }) => type)))
    const unknown = [...frontier].filter((type) => !descriptions.has(type))
    const described = batch(api, unknown, (type) => describe(checker, type))
    for (const [at, type] of unknown.entries()) descriptions.set(type, described[at] as Description)
    for (const walk of active) walk.advance()
    active = active.filter((walk) => walk.frontier.length > 0)
    showProgress()
  }
  return walks
}

function unnamedParts(description: Description): readonly Type[] {
  switch (description.kind) {
    case "array":
      return [description.element]
    case "tuple":
      return description.rest ? [...description.elements, description.rest] : description.elements
    case "object":
      return description.indexes.map(({ value }) => value)
    case "union":
      return description.types
    default:
      return []
  }
}

function locate(visit: Visit): Pick<RawFault, "span" | "path"> {
  const path: Step[] = []
  for (let at: Visit | undefined = visit; at; at = at.parent) if (at.step) path.unshift(at.step)
  return { span: visit.field && spanOf(visit.field), path }
}

function inexact(name: string): RawFault {
  return {
    kind: "notJson",
    message: `no JSON Schema accepts exactly the values of \`${name}\``,
    help: "accept a wider type, such as `string` or an array, and check the value in the tool",
  }
}

function tooLarge(isDeep: boolean): RawFault {
  const limit = isDeep ? `is nested more than ${MAX_DEPTH} levels deep` : `holds more than ${MAX_TYPES} types`
  return {
    kind: "tooLarge",
    message: `the input type expands without end, or ${limit}`,
    help: "a recursive type must refer to itself with the same type arguments; otherwise accept a smaller type",
  }
}
