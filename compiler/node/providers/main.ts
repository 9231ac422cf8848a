// Gives the compiler the runtime's provider rules, so that they exist once.

import { convertSchema } from "../../../runtime/providers/convert.js"
import { deferralFindings, listFindings, toolFindings } from "../../../runtime/providers/findings.js"
import { convertTools, type Format, type ToolSchema } from "../../../runtime/providers/index.js"
import { rulesOf } from "../../../runtime/providers/rules.js"
import { serve, showProgress } from "../serve.js"

interface Request {
  readonly format: Format
  /** A shared tool comes once. */
  readonly tools: readonly ToolSchema[]
  /** The tools of each route, as indexes into `tools`. */
  readonly lists: readonly (readonly number[])[]
  readonly wantsExport: boolean
}

serve(({ format, tools, lists, wantsExport }: Request) => {
  const rules = rulesOf(format)
  const checked = tools.map(({ name, parameters }) => {
    const converted = convertSchema(rules, parameters)
    return { converted, findings: toolFindings(rules, name, parameters, converted) }
  })
  const ofLists = lists.map((list) => {
    showProgress()
    const schemas = list.map((index) => checked[index]?.converted ?? {})
    return [...listFindings(rules, schemas), ...(wantsExport ? deferralFindings(rules, tools) : [])]
  })
  // As text, since the compiler's JSON reader limits nesting.
  const exported = wantsExport ? JSON.stringify(convertTools(format, tools).tools, null, 2) : ""
  return { ofTools: checked.map((tool) => tool.findings), ofLists, exported }
})
