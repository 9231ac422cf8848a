import { spawnSync } from "node:child_process"
import { chromium } from "playwright-core"
import { createServer } from "vite"
import { expect, onTestFinished, test } from "vitest"
import { eventually, monorepo, tool } from "./app.js"
import { configFor } from "./vite-server.js"

const executablePath = process.env.CHROMIUM ?? spawnSync("which", ["chromium"], { encoding: "utf8" }).stdout.trim()

// CI must not pass by lacking a browser.
test.skipIf(!executablePath && !process.env.CI)("the overlay appears with its code frame, and clears", async () => {
  const app = monorepo({
    "index.html": '<h1></h1><script type="module" src="/src/main.ts"></script>',
    "src/main.ts": `import support from "b4:route/support"
document.querySelector("h1").textContent = support.tools.lookup.parameters.required.join()`,
    "../contracts/order.ts": "export interface Order {\n  id: string\n  placedAt: Date\n}\n",
  })
  const server = await createServer(configFor(app, { server: { host: "127.0.0.1", port: 0 } }))
  onTestFinished(() => server.close())
  await server.listen()
  const browser = await chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] })
  onTestFinished(() => browser.close())
  const page = await browser.newPage({ viewport: { width: 1100, height: 600 } })
  const overlay = page.locator("vite-error-overlay")
  const expectOverlay = (text: string) =>
    eventually(async () => expect(await overlay.locator(".frame").textContent({ timeout: 1000 })).toContain(text))
  const expectPage = (text: string) =>
    eventually(async () => expect([await overlay.count(), await page.textContent("h1")]).toEqual([0, text]))

  await page.goto(server.resolvedUrls.local[0])
  await expectOverlay("placedAt: Date")
  expect(await overlay.locator(".file").textContent()).toContain("contracts/order.ts:3:")
  if (process.env.OVERLAY_SCREENSHOT) await page.screenshot({ path: process.env.OVERLAY_SCREENSHOT })
  app.write({ "../contracts/order.ts": "export interface Order { placedAt: string }" })
  await expectPage("placedAt")

  app.write({ "src/app/support/tools/reply.ts": tool("Reply.", "{ size: bigint }") })
  await expectOverlay("size: bigint")
  app.write({ "src/app/support/tools/reply.ts": tool("Reply.") })
  await expectPage("placedAt")

  // The page doesn't import this route.
  app.write({ "src/app/billing/tools/invoice.ts": tool("Bill.", "{ tags: Set<string> }") })
  await expectOverlay("tags: Set<string>")
  // The reload that the last fix caused may still be due, and would abort this one.
  await eventually(() => page.reload())
  await expectOverlay("tags: Set<string>")
  app.write({ "src/app/billing/tools/invoice.ts": tool("Bill.") })
  await expectPage("placedAt")
})
