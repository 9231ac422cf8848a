import { execFile } from "node:child_process"
import { expect, onTestFinished, test, vi } from "vitest"

vi.mock("node:child_process", () => ({ execFile: vi.fn() }))

// On a real Windows, the test of runBash's time limit covers this too.
test("on Windows, a command's tree is ended with taskkill, and no console is opened", async () => {
  const platform = vi.spyOn(process, "platform", "get").mockReturnValue("win32")
  onTestFinished(() => platform.mockRestore())
  const { killTree, STOPPABLE } = await import("../../runtime/capabilities/process-tree.js")
  killTree(42)
  expect(STOPPABLE.detached).toBe(false)
  const [[command, args]] = vi.mocked(execFile).mock.calls
  expect([command, args]).toEqual([expect.stringMatching(/System32\\taskkill\.exe$/), ["/pid", "42", "/t", "/f"]])
})
