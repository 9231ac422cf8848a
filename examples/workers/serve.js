// Runs the bundle in workerd, the runtime of Cloudflare Workers.

import { Miniflare } from "miniflare"

const worker = new Miniflare({
  modules: true,
  scriptPath: "dist/worker.js",
  compatibilityDate: "2026-04-01",
  host: "127.0.0.1",
  port: Number(process.env.PORT ?? 8787),
  // Otherwise Miniflare would download a sample of Cloudflare's request metadata.
  cf: false,
})
console.log(`Serving at ${await worker.ready}`)
