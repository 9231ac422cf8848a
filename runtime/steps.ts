// For chat clients: step events in, rows out. It imports nothing, so it runs in a browser.

/** The value of a `b4.step` event. */
export interface Step {
  readonly toolCallId: string
  readonly status: "running" | "completed" | "denied" | "failed"
  readonly icon?: string
  readonly label?: string
  readonly sources?: readonly { readonly title: string; readonly href?: string }[]
}

/** A call's latest step. A tool without `display` sends none, so the client supplies its status. */
export interface StepCall extends Step {
  readonly toolName: string
}

export interface StepRow {
  readonly status: Step["status"]
  readonly icon: string
  readonly label: string
  readonly sources: NonNullable<Step["sources"]>
  readonly calls: readonly StepCall[]
}

/** An app's own wording for one tool. It wins over the tool's. */
export type StepLabels = { readonly [Status in Step["status"]]?: (call: StepCall) => string } & {
  readonly group?: (count: number) => string
}

const NEVER_MERGED = new Set(["task", "writeTodos"])

const BUILT_IN_GROUPS = new Map<string, (count: number) => string>([
  ["readFile", (count) => `Read ${count} files`],
  ["writeFile", (count) => `Wrote ${count} files`],
  ["editFile", (count) => `Made ${count} edits`],
  ["listDir", (count) => `Listed ${count} folders`],
  ["runBash", (count) => `Ran ${count} commands`],
  ["readSkill", (count) => `Loaded ${count} skills`],
  ["remember", (count) => `Saved ${count} memories`],
  ["recall", (count) => `Searched memory ${count} times`],
])

/** Labels each call, and merges adjacent completed calls of one tool into one row. */
export function stepRows(calls: readonly StepCall[], labels: Readonly<Record<string, StepLabels>> = {}): StepRow[] {
  const groups: [StepCall, ...StepCall[]][] = []
  for (const call of calls) {
    const group = groups.at(-1)
    if (group && merges(group[0], call)) group.push(call)
    else groups.push([call])
  }
  return groups.map((group) => {
    const [{ toolName, status, icon = "tool" }] = group
    const wording = labels[toolName] ?? {}
    const label = group.length === 1 ? callLabel(group[0], wording) : groupLabel(toolName, group, wording)
    return { status, icon, label, sources: group.flatMap((call) => call.sources ?? []), calls: group }
  })
}

function merges(first: StepCall, next: StepCall): boolean {
  const bothCompleted = first.status === "completed" && next.status === "completed"
  return bothCompleted && first.toolName === next.toolName && !NEVER_MERGED.has(next.toolName)
}

function callLabel(call: StepCall, wording: StepLabels): string {
  const { toolName: name, status } = call
  const defaults = {
    running: `Using ${name}…`,
    completed: `Used ${name}`,
    denied: `Denied ${name}`,
    failed: `${name} failed`,
  }
  return wording[status]?.(call) ?? call.label ?? defaults[status]
}

function groupLabel(toolName: string, calls: readonly StepCall[], wording: StepLabels): string {
  const worded = (wording.group ?? BUILT_IN_GROUPS.get(toolName))?.(calls.length)
  const labels = calls.map((call) => wording.completed?.(call) ?? call.label ?? "")
  return worded ?? listNames(labels) ?? `Used ${toolName} ${calls.length} times`
}

/** "Paid A" and "Paid B" give "Paid A and B", where each label ends in a short name. */
function listNames(labels: readonly string[]): string | undefined {
  const sentences = labels.map((label) =>
    label
      .replace(/\([^()]*\)\s*$/, "")
      .trim()
      .split(/\s+/),
  )
  const [first = []] = sentences
  const shared = first.findIndex((word, at) => sentences.some((words) => words[at] !== word || at === words.length - 1))
  const names = [...new Set(sentences.map((words) => words.slice(shared).join(" ")))]
  if (shared < 1 || names.length < 2 || !names.every(isShortName)) return undefined
  const listed = names.length > 3 ? [...names.slice(0, 2), `${names.length - 2} more`] : names
  return `${first.slice(0, shared).join(" ")} ${listed.slice(0, -1).join(", ")} and ${listed.at(-1)}`
}

function isShortName(name: string): boolean {
  return name.length <= 32 && name.split(" ").length <= 4 && !/[,;:]|…$/.test(name)
}
