import { readFileSync } from "node:fs"
import { expect, test } from "vitest"
import { loadCapabilities } from "../../runtime/capabilities/index.js"
import { authoredSpecs } from "../../runtime/pipeline/authored.js"
import { createPipeline } from "../../runtime/pipeline/pipeline.js"
import { agentRoute, spyTool } from "../runtime/routes.js"

/** The compiler's tests read the same table. Each row's app has a workspace, and its route has a subagent. */
const TABLE = JSON.parse(readFileSync("testdata/permissions/withholding.json", "utf8"))

const BUILT_IN = ["readFile", "writeFile", "editFile", "listDir", "runBash", "task"]

test.each(TABLE)("a stale build that still holds $authored is narrowed by $scope", async (row) => {
  const tools = Object.fromEntries(row.authored.split(" ").map((name) => [name, spyTool()]))
  const compiled = {
    capabilities: { direct: BUILT_IN, dispatched: BUILT_IN },
    subagents: { clerk: { pathname: "/clerk" } },
  }
  const pipeline = createPipeline(agentRoute(tools, { tools: row.scope }, compiled), {})
  for (const role of ["direct", "dispatched"]) {
    const offered = [...authoredSpecs(pipeline), ...(await loadCapabilities(pipeline, role, {}))]
    expect(offered.map(({ name }) => name).sort(), role).toEqual(row[role].split(" "))
  }
})
