import { join } from "node:path"
import type { Pipeline } from "../pipeline/pipeline.js"
import type { Role } from "../route.js"
import { own } from "../values.js"
import { runBash } from "./bash.js"
import type { Capability, CapabilitySettings } from "./catalog.js"
import { editFile, listDir, readFile, writeFile } from "./files.js"
import { readSkill, writeTodos } from "./guidance.js"
import { recall, remember } from "./memory.js"
import { task } from "./task.js"

/** The built-in tools that the compiler offered, less those that the loaded descriptor or config now withholds. */
export async function loadCapabilities(
  pipeline: Pipeline,
  role: Role,
  settings: CapabilitySettings,
): Promise<Capability[]> {
  const { route, appRoot, scope } = pipeline
  const routeDir = join(appRoot, route.dir)
  const loaders: Record<string, () => Capability | undefined | Promise<Capability>> = {
    writeTodos: () => writeTodos(routeDir),
    readSkill: () => readSkill(routeDir, route.skills),
    task: () => task(pipeline),
    readFile: () => readFile,
    writeFile: () => writeFile,
    editFile: () => editFile,
    listDir: () => listDir,
    runBash: () => runBash(pipeline, settings),
    remember: () => (settings.memory?.writes === "off" ? undefined : remember(route, settings.memory)),
    recall: () => recall(route),
  }
  const names = route.capabilities[role].filter(
    (name) => !scope.withholdsBuiltIn(name, role) && !Object.hasOwn(route.tools, name),
  )
  const loaded = await Promise.all(names.map((name) => own(loaders, name)?.()))
  return loaded.filter((capability) => capability !== undefined)
}
