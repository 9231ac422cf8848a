type Filter = { subject: string } | { any: Filter[] }

/** Search the catalog. */
export default async (query: {
  /** Match whole words only. */
  strict: boolean
  /** How much each field counts. */
  weights?: Record<string, number>
  stars?: 1 | 2 | 3
  /** @exclusiveMinimum 0 */
  maxPrice?: number | null
  /** @uniqueItems */
  languages?: string[]
  /** @pattern ^(?!X)[A-Z]\d+$ */
  shelf?: string
  years?: [number, number]
  filter?: Filter
}) => ({ query, titles: ["Pocket Birds"] })
