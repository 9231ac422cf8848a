import { Ajv2020 } from "ajv/dist/2020.js"
import { expect, test } from "vitest"
import { schemasOf } from "../../runtime/pipeline/authored.js"
import { summarisesBranches } from "../../runtime/schemas/unions.js"
import { appWith, echoTool, loadBuilt, reported, ZOD } from "../schemas/app.js"
import { table } from "./table.js"

test("a union at the root has one summary, whether it is compiled or written by zod at run time", async () => {
  const rows = table("root-unions")
  const root = appWith(Object.fromEntries(rows.map(({ schema }, at) => [`t${at}`, echoTool(ZOD, schema)])))
  expect(reported(root, "build", "--no-checker")).toEqual([])
  const { route } = await loadBuilt(root)

  for (const [at, { schema: source, fields, required, valid, invalid }] of rows.entries()) {
    const { parameters, schema } = route.tools[`t${at}`]
    for (const [side, shown] of Object.entries({ compiler: parameters, runtime: schemasOf({ schema }).parameters })) {
      const fits = new Ajv2020({ strict: false }).compile(shown)
      const found = {
        fields: Object.keys(shown.properties).sort(),
        required: shown.required ?? [],
        isSummary: summarisesBranches(shown),
        accepted: [...valid, ...invalid].filter((value) => fits(value)),
      }
      expect.soft(found, `${side}: ${source}`).toEqual({ fields, required, isSummary: true, accepted: valid })
    }
  }
})
