// Random programs that build, share and change values. `outside` stands for code that the evaluator can't see.
// biome-ignore-all lint/suspicious/noTemplateCurlyInString: the strings are TypeScript source

import { Random } from "../../support/random.js"

/** A record has a number `n`, a string `s` and a `list` of numbers. An action is a function that gives a number. */
type Sort = "number" | "string" | "flag" | "list" | "record" | "records" | "action"

interface Variable {
  name: string
  sort: Sort
  isAssignable: boolean
}

interface Helper {
  name: string
  parameters: Sort[]
  result: Sort
}

export interface Program {
  /** In the order in which they load. Each imports all that those before it export. */
  modules: { code: string; exports: string[] }[]
  /** Expressions that are evaluated after all have loaded. */
  probes: string[]
}

const SORTS: Sort[] = ["number", "string", "list", "list", "record", "record", "records", "action"]
const SHOWN = SORTS.filter((sort) => sort !== "action")

/**
 * `$sort` is an expression, and `@sort` one that is likely to be shared. `$(a:sort b:sort => sort)` is a function with
 * those parameters. Forms are separated by `;;`.
 */
const FORMS: Record<Sort, { leaves: string; plain: string; unknown: string }> = {
  number: {
    leaves: "0;; 1;; 2;; 7;; -3;; 2.5;; 0.1;; 1e21;; 0.000001",
    plain: `($number + $number);; ($number * $number);; ($number % 3);; ($number - $number);; ($number >>> 1);;
      ($number << $number);; (~$number);; Math.round($number);; Math.max($number, ...$list);; $list.length;; $string.length;;
      @record.n;; (@list[0] ?? 4);; (@list.at(-1) ?? 4);; $list.indexOf($number);; $string.indexOf($string);; $action();;
      $list.reduce($(a:number b:number => number), $number);; $list.findIndex($(a:number => flag));; (+$flag);;
      (@record.extra ?? 5);; ($records[1]?.n ?? 6);; Number("12");; new Set($list).size;; (($number) ** 2)`,
    unknown: "outside.number();; outside.call($action)",
  },
  string: {
    leaves: `"a";; "b c";; "";; " Pad ";; "é😀";; "10";; "a,b"`,
    plain: `($string + $string);; ($string + $number);; \`<\${$string}\${$list}>\`;; $list.join();; $list.join($string);;
      @record.s;; $string.trim();; $string.toUpperCase();; $string.slice($number);; $string.substring(1, $number);;
      $string.padStart(4, $string);; $string.replace($string, $string);; $string.replaceAll("a", "[$&]");; String($number);;
      $string.replace(/\\s+|(a)/g, "$1-");; $string.split($string).join("|");; Object.keys($record).join();; $string.charAt(1);;
      JSON.stringify($record);; JSON.stringify($records, null, 1);; (typeof $record.extra);; String.raw\`\\n\${$number}\`;;
      ((texts, ...holes) => texts.map((text, at) => text + (holes[at] ?? "")).join(""))\`x\${$number}\\t\${$string}\`;;
      $string.replace(/[a-c]/g, $(a:string => string));; [...$string].reverse().join("")`,
    unknown: "String(outside.number())",
  },
  flag: {
    leaves: "true;; false",
    plain: `($number < $number);; ($string >= $string);; ($number === $number);; ($string == $number);; (@list === @list);;
      (!$number);; ($flag && $flag);; ($flag || $flag);; $list.includes($number);; ("extra" in @record);; $string.startsWith($string);;
      $list.some($(a:number => flag));; $records.every($(a:record => flag));; /^a|c$/.test($string)`,
    unknown: "outside.flag();; outside.flag();; (outside.flag() && $flag)",
  },
  list: {
    leaves: "[];; [1];; [3, 1, 2];; [10, 9]",
    plain: `[$number, $number];; [...$list, $number];; @record.list;; @record.list;; $list.concat($list, $number);; $list.slice($number);;
      $list.map($(a:number b:number => number));; $list.filter($(a:number => flag));; $records.flatMap($(a:record => list));;
      $list.toSorted();; $list.toSorted((a, b) => b - a);; [...new Set($list)];; Array.from({ length: 2 }, $(a:flag b:number => number));;
      [@list, @list].flat();; [@list][0];; ($records[0]?.list ?? $list);; Object.values({ a: @list })[0];; (@list || $list);;
      $list.reduce($(a:list b:number => list), $list);; Object.entries({ a: @list })[0][1];; { get it() { return @list } }.it;;
      { own: @list, get() { return this.own } }.get();; (({ list = [] }) => list)(@record);; ((...all) => all[1])(0, @list)`,
    unknown: `outside.either(@list, @list);; outside.list();; [@list, @list][outside.number()];; new Map([[1, @list]]).get(1);;
      new (class { it = @list })().it;; (function () { return arguments[0] })(@list)`,
  },
  record: {
    leaves: `{ n: 1, s: "s", list: [] };; { list: [5], 2: 0, s: "", n: 2 }`,
    plain: `{ n: $number, s: $string, list: $list };; { n: $number, s: "t", list: @list };; { ...$record };; { ...@record, n: $number };;
      { ...$record, ...($flag ? { extra: $number } : {}) };; { ...$record, ...($flag && { list: @list }) };; { ...$record, [$string]: 1 };;
      Object.assign({}, @record, { n: $number });; Object.fromEntries(Object.entries(@record));; (@records[0] ?? $record);;
      ($records.find($(a:record => flag)) ?? $record);; (({ extra, ...rest }) => rest)(@record)`,
    unknown: "outside.either(@record, $record);; { ...$record, ...outside.record() }",
  },
  records: {
    leaves: `[];; [{ n: 0, s: "", list: [1] }]`,
    plain: `[@record];; [$record, @record];; [...@records];; @records.slice();; $list.map($(a:number => record));;
      @records.filter($(a:record => flag));; @records.concat(@record);; Object.values({ a: @record });; @records.toReversed()`,
    unknown: "outside.either(@records, [])",
  },
  action: { leaves: "(() => 1)", plain: "$(=> number)", unknown: "outside.either($action, $action)" },
}

const CHANGES = `@list.push($number);; @list.unshift($number);; @list.pop();; @list.shift();; @list.splice($number, 1, $number);;
  @list.reverse();; @list.sort();; @list[0] = $number;; @list.length = 0;; @list.fill(8);; @record.n = $number;; @record.n++;;
  @record.s += $string;; @record.list = @list;; @record.extra ??= $number;; delete @record.extra;; @record[$string] = 3;;
  Object.assign(@record, { n: $number });; @records.push(@record);; @records.forEach($(a:record => number));; $action();;
  [@record.n] = [$number];; Reflect.set(@record, "n", 9);; Array.prototype.push.call(@list, 6);;
  @list.forEach($(a:number b:number c:list => number));; { own: @list, add() { this.own.push(4) } }.add()`

const UNKNOWN_CHANGES = `outside.change(@list);; outside.change(@record);; outside.change(@records);; outside.later($action);;
  outside.list().forEach($(a:number => number));; (async () => $action())();; outside.flag()`

class Generator {
  private count = 0
  private readonly helpers: Helper[] = []
  private readonly unknowns: number
  private readonly changes: number

  constructor(private readonly random: Random) {
    this.unknowns = random.pick([0, 0, 4, 15])
    this.changes = random.pick([0, 10, 30])
  }

  private fill(forms: string, scope: Variable[], depth: number): string {
    const form = this.random.pick(forms.split(";;")).trim()
    const filled = form.replace(/\$\(([^)]*)=> (\w+)\)|([$@])(?=[a-z])(\w+)/g, (_, parameters, result, mark, sort) => {
      if (result === undefined) return this.expression(sort, scope, depth - 1, mark === "@")
      const sorts = [...(parameters as string).matchAll(/:(\w+)/g)].map((match) => match[1] as Sort)
      const [head, body] = this.function(sorts, result, scope, depth - 1)
      return `(${head} => ${body})`
    })
    return form.startsWith("{") ? `(${filled})` : filled
  }

  expression(sort: Sort, scope: Variable[], depth: number, isShared = false): string {
    const { random } = this
    const variables = scope.filter((variable) => variable.sort === sort)
    const helpers = this.helpers.filter(({ result }) => result === sort)
    const inner = (of: Sort): string => this.expression(of, scope, depth - 1, random.chance(50))
    if (variables.length > 0 && random.chance(isShared || depth <= 0 ? 75 : 25))
      return random.pick(variables.slice(-4)).name
    if (depth <= 0) return `(${this.fill(FORMS[sort].leaves, scope, 0)})`
    if (random.chance(this.unknowns * (sort === "flag" ? 4 : 1))) return this.fill(FORMS[sort].unknown, scope, depth)
    if (random.chance(6)) return `(${inner("flag")} ? ${inner(sort)} : ${inner(sort)})`
    if (helpers.length === 0 || random.chance(65)) return this.fill(FORMS[sort].plain, scope, depth)
    const { name, parameters } = random.pick(helpers)
    return `${name}(${parameters.map(inner).join(", ")})`
  }

  private variable(sort: Sort, isAssignable: boolean): Variable {
    return { name: `v${this.count++}`, sort, isAssignable }
  }

  private function(sorts: Sort[], result: Sort, outer: Variable[], depth: number): [head: string, body: string] {
    const parameters = sorts.map((sort) => this.variable(sort, true))
    const scope = [...outer, ...parameters]
    const statements = this.random.times(0, Math.max(1, depth * 2), () => this.statement(scope, depth, result, false))
    const body = `{\n${statements.join("\n")}\nreturn ${this.expression(result, scope, Math.min(depth, 1), true)}\n}`
    return [`(${parameters.map(({ name }) => name).join(", ")})`, body]
  }

  /** Adds what it declares to `scope`. */
  private declaration(scope: Variable[], depth: number, isAssignable: boolean): string {
    const variable = this.variable(this.random.pick(SORTS), isAssignable)
    const value = this.expression(variable.sort, scope, depth)
    scope.push(variable)
    return `${isAssignable ? "let" : "const"} ${variable.name} = ${value};`
  }

  private change(scope: Variable[], depth: number): string {
    const assignable = scope.filter(({ isAssignable }) => isAssignable)
    if (assignable.length === 0 || this.random.chance(65)) {
      return `(${this.fill(this.random.chance(this.unknowns * 2) ? UNKNOWN_CHANGES : CHANGES, scope, depth + 1)});`
    }
    const { name, sort } = this.random.pick(assignable)
    const operator = this.random.pick(sort === "number" || sort === "string" ? ["=", "+=", "||="] : ["="])
    return `${name} ${operator} ${this.expression(sort, scope, depth, true)};`
  }

  private statement(scope: Variable[], depth: number, result: Sort, isInLoop: boolean): string {
    const { random } = this
    // A change to a top-level value makes it unknown everywhere, which leaves little to compare.
    const local = random.chance(this.changes) ? scope : scope.filter(({ name }) => !this.exported.has(name))
    if (depth <= 0) return this.change(local, 0)
    const of = (sort: Sort): string => this.expression(sort, scope, 1)
    const block = (loops = isInLoop, ...more: Variable[]): string => {
      const inner = [...scope, ...more]
      return `{\n${random.times(1, 2, () => this.statement(inner, depth - 1, result, loops)).join("\n")}\n}`
    }
    const each = (sort: Sort, head: string): string => {
      const variable = this.variable(sort, false)
      const exit = random.chance(30) ? `if (${of("flag")}) ${random.pick(["break", "continue"])};` : ""
      return `for (${head.replaceAll("#", variable.name)}) { ${exit} ${block(true, variable)} }`
    }
    return random.weighted([
      [8, () => this.declaration(scope, Math.min(depth, 2), random.chance(50))],
      [7, () => this.change(local, 1)],
      [3, () => `if (${of("flag")}) ${block()}${random.chance(40) ? ` else ${block()}` : ""}`],
      [1, () => `if (${of("flag")}) ${isInLoop ? random.pick(["break", "continue"]) : `return ${of(result)}`};`],
      [1, () => each("number", `const # of [...${of("list")}]`)],
      [1, () => each("record", `const # of ${of("records")}`)],
      [1, () => each("string", `const # in ${of("record")}`)],
      [1, () => each("number", `let # = 0; # < ${random.chance(this.unknowns * 3) ? "outside.number() + 1" : 2}; #++`)],
      [1, () => `switch (${of("number")}) { case 1: ${block()} case 0: ${block()} break; default: ${block()} }`],
      [
        1,
        () =>
          `try { ${block()} if (${of("flag")}) throw 0; ${block()} } ${random.pick(["catch", "catch {} finally"])} ${block(false)}`,
      ],
    ])
  }

  private readonly exported = new Set<string>()

  /** `scope` has what earlier modules export, and gets what this one does. */
  module(scope: Variable[]): Program["modules"][number] {
    const { random } = this
    const [variables, helpers] = [scope.length, this.helpers.length]
    const helper = (): string => {
      const made = {
        name: `f${this.count++}`,
        parameters: random.times(0, 2, () => random.pick(SORTS)),
        result: random.pick(SORTS),
      }
      const [head, body] = this.function(made.parameters, made.result, scope, 2)
      this.helpers.push(made)
      return random.chance(50)
        ? `export function ${made.name}${head} ${body}`
        : `export const ${made.name} = ${head} => ${body};`
    }
    const constant = (): string => {
      const code = `export ${this.declaration(scope, 2, random.chance(10))}`
      this.exported.add(scope.at(-1)?.name ?? "")
      return code
    }
    const code = random.times(1, 4, () => {
      return random.chance(this.changes) ? this.change(scope, 1) : random.chance(45) ? helper() : constant()
    })
    // An import can't be assigned.
    for (const variable of scope) variable.isAssignable = false
    return {
      code: code.join("\n"),
      exports: [...scope.slice(variables), ...this.helpers.slice(helpers)].map(({ name }) => name),
    }
  }

  probes(scope: Variable[]): string[] {
    const calls = this.helpers
      .filter(({ result }) => result !== "action")
      .map(({ name, parameters }) => {
        return `${name}(${parameters.map((sort) => this.expression(sort, scope, 0)).join(", ")})`
      })
    const names = scope.filter(({ sort }) => sort !== "action").map(({ name }) => name)
    return [...calls, this.expression(this.random.pick(SHOWN), scope, 2), ...names]
  }
}

export function generate(seed: number): Program {
  const generator = new Generator(new Random(seed))
  const scope: Variable[] = []
  const modules = Array.from({ length: 3 }, () => generator.module(scope))
  return { modules, probes: generator.probes(scope) }
}
