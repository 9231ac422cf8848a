import { fileURLToPath } from "node:url"
import { defineConfig } from "vitest/config"

const binary = new URL(`target/debug/toolc${process.platform === "win32" ? ".exe" : ""}`, import.meta.url)

export default defineConfig({
  // Tests import the sources, and package.json leads to the build.
  resolve: { alias: { "#platform": fileURLToPath(new URL("runtime/platform/node.ts", import.meta.url)) } },
  test: {
    include: ["tests/**/*.test.ts"],
    // The package would prefer a release build, which may be older.
    env: { TOOLC_BINARY: fileURLToPath(binary) },
    // The default leaves a core idle, which is half of a small CI machine. Many tests only wait for a child process.
    maxWorkers: "100%",
    testTimeout: 120_000,
    hookTimeout: 120_000,
  },
})
