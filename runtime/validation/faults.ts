// What a check finds, as a tree. Its paths are relative, so a fault can be cached. `issues.ts` flattens it for a model.

export type Fault =
  | Mismatch
  /** `isOfShape`: a field is missing or undeclared, which suggests that another branch of a union was meant. */
  | { readonly message: string; readonly isOfShape?: true }
  | { readonly key: string | number; readonly inner: Fault }
  | { readonly all: readonly Fault[] }
  | { readonly alternatives: readonly Alternative[] }

/** The value is of another type, or is not one of the listed values. */
export interface Mismatch {
  readonly expected: string
  readonly got?: string
}

export interface Alternative {
  /** Such as `{ id, name? }`. */
  readonly label: string
  readonly fault: Fault
}

/** What each reference's target has found in each value, during one validation. */
export type Memo = Map<unknown, Map<unknown, Fault | undefined>>

/** Gives nothing for a valid value. */
export type Check<Value = unknown> = (value: Value, memo: Memo) => Fault | undefined

export function allOf(faults: readonly Fault[] | undefined): Fault | undefined {
  return faults && faults.length > 1 ? { all: faults } : faults?.[0]
}

/** Appends, and allocates the list only at the first fault. */
export function added(faults: Fault[] | undefined, fault: Fault): Fault[] {
  if (!faults) return [fault]
  faults.push(fault)
  return faults
}

/** A check that reports all that `checks` find. */
export function everyCheck<Value>(checks: readonly (Check<Value> | false | undefined)[]): Check<Value> | undefined {
  const present = checks.filter((check) => typeof check === "function")
  if (present.length <= 1) return present[0]
  return (value, memo) => {
    let faults: Fault[] | undefined
    for (const check of present) {
      const fault = check(value, memo)
      if (fault) faults = added(faults, fault)
    }
    return allOf(faults)
  }
}

export function rule<Value>(message: string, holds: (value: Value, memo: Memo) => boolean): Check<Value> {
  const fault = { message }
  return (value, memo) => (holds(value, memo) ? undefined : fault)
}
