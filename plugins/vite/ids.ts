// A route module's id. Vite treats ids as URLs and picks a loader by their ending, so a pathname's `#`, `%`, `?` or
// `.json` must not show in one.

export const ID = /^\0(b4|dawn):route[\w/-]*\.js$/

export function toId(specifier: string): string {
  const start = specifier.indexOf(":") + 1
  const escapeUnit = (unit: string) => `_${unit.charCodeAt(0).toString(16)}_`
  return `\0${specifier.slice(0, start)}${specifier.slice(start).replace(/[^a-zA-Z\d/-]/g, escapeUnit)}.js`
}

export function toSpecifier(id: string): string {
  return id.slice(1, -".js".length).replace(/_([\da-f]+)_/g, (_, hex) => String.fromCharCode(Number.parseInt(hex, 16)))
}
