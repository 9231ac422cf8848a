// How rules match shell commands.
//
// No shell is parsed here. An allow rule extends only to a command with none of the
// characters that could start a second one, even in quotes; the rest go to a person.

const SHELL_SYNTAX = /[;&|<>`$(){}\\\r\n]/

function words(command: string): string[] {
  return command.split(/[ \t]+/).filter((word) => word !== "")
}

export function commandAllowedBy(rule: string, command: string): boolean {
  if (SHELL_SYNTAX.test(command)) return rule === command
  const given = words(command)
  const expected = words(rule)
  return expected.length > 0 && expected.every((word, index) => word === given[index])
}

/** A deny rule reaches each command of a chain, past quotes, keywords, variable settings and a program's folder. */
export function commandDeniedBy(rule: string, command: string): boolean {
  const prefix = words(rule).join(" ")
  const links = command.replace(/["'\\]/g, "").split(SHELL_SYNTAX)
  return [command, ...links].some((link) => {
    const written = words(link).join(" ")
    const called = written.replace(/^(?:(?:\w+=\S*|if|then|elif|else|while|until|do|time|!) )*/, "")
    return [written, called, called.replace(/^\S*\//, "")].some((form) => form.startsWith(prefix))
  })
}

/**
 * What Always saves: the first two words. It is the whole command if that has shell syntax, which only an exact rule
 * allows, or if the second word is an option, since a rule such as `sh -c` would allow anything.
 */
export function commandPattern(command: string): string {
  if (SHELL_SYNTAX.test(command)) return command
  const given = words(command)
  return given.slice(0, given[1]?.startsWith("-") ? undefined : 2).join(" ")
}
