import toolc from "toolc/vite"
import { defineConfig } from "vite"

export default defineConfig({ plugins: [toolc()] })
