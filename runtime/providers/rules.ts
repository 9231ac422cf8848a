// What each API accepts in a tool list. Conversion and checking read nothing else about a provider.
// Last compared with the providers' documentation on 2026-12-25. No provider was called.

export type Format =
  | "openai"
  | "openai-strict"
  | "openai-responses"
  | "anthropic"
  | "anthropic-strict"
  | "gemini"
  | "gemini-openapi"
  | "mcp"

export interface Rules {
  /** The provider as messages name it. */
  readonly title: string
  readonly toolName: NameRule
  readonly fieldName?: NameRule
  readonly maxTools?: number
  /** Keywords refused at the root. A root that has one is moved under a field. */
  readonly refusedAtRoot: readonly string[]
  /** `optional`: each cycle must pass through an optional field. */
  readonly recursion: "any" | "optional" | "none"
  /** Every array needs a schema in `items`. */
  readonly needsItems?: true
  /** A map's rule for its keys becomes a list of fields, or moves into the description. */
  readonly refusesPropertyNames?: true
  /** A field of no stated type lists all of JSON's. */
  readonly needsFieldTypes?: true
  /** The tool by which a model finds those that have `defer_loading`. */
  readonly toolSearch?: Readonly<Record<string, string>>
  /** A pattern that has one of these moves into the description. */
  readonly refusedInPatterns?: readonly PatternFeature[]
  /** It takes the subset of OpenAPI that `openapi.ts` writes, rather than JSON Schema. */
  readonly isOpenApi?: true
  readonly strict?: StrictRules
}

export type PatternFeature = "lookaround" | "a back reference" | "a word boundary" | "a Unicode property"

export interface NameRule {
  readonly pattern: RegExp
  readonly inWords: string
}

/** Strict modes take only closed objects, arrays of one type, and values of a stated type. */
export interface StrictRules {
  /** Every field is required, and `null` stands for an absent one. */
  readonly nullForAbsent?: true
  readonly refusedKeywords: readonly string[]
  readonly formats: readonly string[]
  readonly maxMinItems?: number
  readonly perTool?: Readonly<Record<"levels" | "fields" | "enumValues" | "characters", number>>
  /** An enum of more than `values` may have at most `characters`. */
  readonly longEnum?: Readonly<Record<"values" | "characters", number>>
  readonly perRequest?: Readonly<Record<"optionalFields" | "unionFields", number>>
}

const COMBINATORS = ["anyOf", "oneOf", "allOf"]
const FORMATS = ["date-time", "time", "date", "duration", "email", "hostname", "ipv4", "ipv6", "uuid"]
const NEVER_STRICT = [
  ...["oneOf", "not", "if", "dependentRequired", "dependentSchemas", "dependencies"],
  ...["uniqueItems", "contains", "unevaluatedItems", "unevaluatedProperties", "minProperties", "maxProperties"],
]

const openai = {
  title: "OpenAI",
  toolName: { pattern: /^[\w-]{1,64}$/, inWords: "up to 64 ASCII letters, digits, `_` and `-`" },
  maxTools: 128,
  refusedAtRoot: [...COMBINATORS, "enum", "not"],
  recursion: "any",
  needsItems: true,
  // From the errors that the API is reported to give, with `strict` and without.
  refusedInPatterns: ["lookaround", "a back reference", "a Unicode property"],
  refusesPropertyNames: true,
} as const

const anthropic = {
  title: "Anthropic",
  toolName: { pattern: /^[\w-]{1,128}$/, inWords: "up to 128 ASCII letters, digits, `_` and `-`" },
  fieldName: { pattern: /^[\w.-]{1,64}$/, inWords: "up to 64 ASCII letters, digits, `_`, `.` and `-`" },
  refusedAtRoot: COMBINATORS,
  recursion: "any",
  toolSearch: { type: "tool_search_tool_bm25_20251119", name: "tool_search_tool_bm25" },
} as const

const gemini = {
  title: "Gemini",
  toolName: {
    pattern: /^[A-Za-z_][\w.:-]{0,127}$/,
    inWords: "up to 128 ASCII letters, digits, `_`, `.`, `:` and `-`, starting with a letter or `_`",
  },
  fieldName: {
    pattern: /^[A-Za-z_]\w{0,63}$/,
    inWords: "up to 64 ASCII letters, digits and `_`, not starting with a digit",
  },
  maxTools: 512,
  refusedAtRoot: [],
  recursion: "optional",
} as const

export const RULES: Readonly<Record<Format, Rules>> = {
  openai,
  "openai-strict": {
    ...openai,
    title: "OpenAI's strict mode",
    strict: {
      nullForAbsent: true,
      refusedKeywords: [...NEVER_STRICT, "allOf"],
      formats: FORMATS,
      perTool: { levels: 10, fields: 5_000, enumValues: 1_000, characters: 120_000 },
      longEnum: { values: 250, characters: 15_000 },
    },
  },
  "openai-responses": { ...openai, toolSearch: { type: "tool_search" } },
  anthropic,
  "anthropic-strict": {
    ...anthropic,
    title: "Anthropic's strict mode",
    maxTools: 20,
    recursion: "none",
    refusedInPatterns: ["lookaround", "a back reference", "a word boundary"],
    strict: {
      refusedKeywords: [
        ...NEVER_STRICT,
        ...["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"],
        ...["minLength", "maxLength", "maxItems"],
      ],
      formats: [...FORMATS, "uri"],
      maxMinItems: 1,
      perRequest: { optionalFields: 24, unionFields: 16 },
    },
  },
  gemini,
  "gemini-openapi": { ...gemini, refusedAtRoot: COMBINATORS, recursion: "any", isOpenApi: true },
  mcp: {
    title: "MCP",
    toolName: { pattern: /^[\w.-]{1,128}$/, inWords: "up to 128 ASCII letters, digits, `_`, `.` and `-`" },
    // The protocol takes them, but clients pass the schema on to providers that do not.
    refusedAtRoot: COMBINATORS,
    recursion: "any",
    // Some clients send every value of such a field as a string.
    needsFieldTypes: true,
  },
}

export function rulesOf(format: Format): Rules {
  if (!Object.hasOwn(RULES, format)) {
    throw new Error(`There is no format ${JSON.stringify(format)}. Use one of: ${Object.keys(RULES).join(", ")}.`)
  }
  return RULES[format]
}
