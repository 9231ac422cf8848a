// The tools that a route's Markdown turns on: `plan.md` and `skills/`.

import { readFile } from "node:fs/promises"
import { join } from "node:path"
import { load } from "js-yaml"
import { type Capability, declared } from "./catalog.js"

interface Todos {
  readonly todos: readonly { readonly content: string; readonly status: string }[]
}

interface Skill {
  readonly name: string
}

export async function writeTodos(routeDir: string): Promise<Capability> {
  const plan = (await readFile(join(routeDir, "plan.md"), "utf8")).trim()
  return {
    ...declared("writeTodos"),
    todos: checklistOf(plan),
    instructions: plan && `Track your work with writeTodos, starting from this plan:\n\n${plan}`,
    display: { icon: "plan", running: () => "Updating the plan", done: () => "Updated the plan" },
    run: ({ todos }: Todos) => ({ result: { todos }, state: { todos } }),
  }
}

/** The lines of the form `- [ ] step` and `- [x] step`. */
function checklistOf(plan: string): Todos["todos"] {
  return Array.from(plan.matchAll(/^[ \t]*[-*+][ \t]*\[([ xX])\][ \t]*(\S.*)/gm), ([, mark, content = ""]) => ({
    content: content.trim(),
    status: mark === " " ? "pending" : "completed",
  }))
}

export async function readSkill(routeDir: string, names: readonly string[]): Promise<Capability> {
  const skills = await Promise.all(names.map((name) => loadSkill(routeDir, name)))
  const menu = skills.map(({ name, description }) => (description ? `- ${name}: ${description}` : `- ${name}`))
  return {
    ...declared("readSkill", { name: { enum: names } }),
    instructions: ["Skills that you can load with readSkill:", ...menu].join("\n"),
    display: {
      icon: "read",
      running: ({ name }: Skill) => `Loading skill ${name}`,
      done: ({ name }: Skill) => `Loaded skill ${name}`,
    },
    run({ name }: Skill) {
      const skill = skills.find((candidate) => candidate.name === name)
      if (!skill) throw new Error(`There is no skill ${JSON.stringify(name)}. Use one of: ${names.join(", ")}.`)
      return { result: skill.body }
    },
  }
}

async function loadSkill(routeDir: string, name: string): Promise<Skill & { description?: string; body: string }> {
  const file = await readFile(join(routeDir, "skills", name, "SKILL.md"), "utf8")
  const text = file.replace(/^\ufeff/, "").replaceAll("\r\n", "\n")
  const [block = "", frontMatter = ""] = /^---\n(.*?)\n---(?:\n|$)/s.exec(text) ?? []
  const description = descriptionIn(frontMatter)
  return { name, body: text.slice(block.length).trim(), ...(typeof description === "string" && { description }) }
}

/** Only its own entry is parsed, so a slip elsewhere in the front matter does not cost the description. */
function descriptionIn(frontMatter: string): unknown {
  const [entry = ""] = /^["']?description["']? *:.*(?:\n(?:[ \t].*)?$)*/m.exec(frontMatter) ?? []
  try {
    return Object(load(entry)).description
  } catch {
    // People write `description: Use when: …`, which is no YAML.
    return entry.replace(/^.*?:/, "").trim() || undefined
  }
}
