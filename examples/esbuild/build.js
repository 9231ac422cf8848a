import { build, context } from "esbuild"
import toolc from "toolc/esbuild"

const options = {
  entryPoints: ["src/main.ts"],
  outdir: "dist",
  bundle: true,
  platform: "node",
  format: "esm",
  logLevel: "info",
  plugins: [toolc()],
}

if (process.argv.includes("--watch")) await (await context(options)).watch()
else await build(options).catch(() => process.exit(1))
