import assistant from "b4:route/assistant"
import { createMcpFetchHandler } from "toolc/mcp"

const handler = createMcpFetchHandler(assistant)

export { handler as DELETE, handler as GET, handler as POST }
