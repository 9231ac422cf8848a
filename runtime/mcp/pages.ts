// `tools/list`, page by page. A cursor is the name of its page's first tool, so it holds in any process, and after an edit.

import { type ListToolsResult, ProtocolError, ProtocolErrorCode, type Tool } from "@modelcontextprotocol/server"
import { bytesOf } from "./limits.js"

/** Some clients read only the first page, so it is as large as is safe. */
const PAGE_BYTES = 4 * 1024 * 1024

const sizes = new WeakMap<Tool, number>()

export function pageOf(tools: Tool[], cursor: string | undefined): ListToolsResult {
  const start = cursor === undefined ? 0 : tools.findIndex(({ name }) => name === cursor)
  if (start < 0) throw new ProtocolError(ProtocolErrorCode.InvalidParams, "Invalid cursor. List the tools anew.")
  const rest = tools.slice(start)
  let bytes = 0
  const end = rest.findIndex((tool, index) => {
    bytes += sizeOf(tool)
    return index > 0 && bytes > PAGE_BYTES
  })
  return end < 0 ? { tools: rest } : { tools: rest.slice(0, end), nextCursor: rest[end]?.name }
}

function sizeOf(tool: Tool): number {
  const size = sizes.get(tool) ?? bytesOf(tool)
  sizes.set(tool, size)
  return size
}
