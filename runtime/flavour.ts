import type { RouteModule } from "./route.js"

export type Flavour = RouteModule["flavour"]

/** Starts `text` with its code, as in `[B4_E3001] …`. */
export function coded(flavour: Flavour, code: "E1004" | "E3001" | "E3002" | "E5003", text: string): string {
  return `[${flavour.toUpperCase()}_${code}] ${text}`
}
