import { build } from "esbuild"
import toolc from "toolc/esbuild"

// The bundle holds no module of Node's, so the Worker needs no `nodejs_compat`.
await build({
  entryPoints: ["src/worker.ts"],
  outdir: "dist",
  bundle: true,
  format: "esm",
  platform: "neutral",
  conditions: ["workerd", "worker", "browser"],
  mainFields: ["module", "main"],
  logLevel: "info",
  plugins: [toolc()],
}).catch(() => process.exit(1))
