import { fileURLToPath } from "node:url"
import { defineConfig } from "vitest/config"

const binary = new URL(`target/debug/toolc${process.platform === "win32" ? ".exe" : ""}`, import.meta.url)

export default defineConfig({
  test: {
    include: ["tests/**/*.test.ts"],
    // The package would prefer a release build, which may be older.
    env: { TOOLC_BINARY: fileURLToPath(binary) },
    testTimeout: 120_000,
    hookTimeout: 120_000,
  },
})
