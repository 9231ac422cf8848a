// A route module's id. Vite treats ids as URLs, and plugins pick a loader by their ending, so a pathname's `#`, `%`, `?` or
// `.json` must not show in one.

export const ID = /^\0(b4|dawn):(route|app)[\w/-]*\.js$/

export function toId(name: string): string {
  const start = name.indexOf(":") + 1
  const escapeUnit = (unit: string) => `_${unit.charCodeAt(0).toString(16)}_`
  return `\0${name.slice(0, start)}${name.slice(start).replace(/[^a-zA-Z\d/-]/g, escapeUnit)}.js`
}

export function toName(id: string): string {
  return id.slice(1, -".js".length).replace(/_([\da-f]+)_/g, (_, hex) => String.fromCharCode(Number.parseInt(hex, 16)))
}
