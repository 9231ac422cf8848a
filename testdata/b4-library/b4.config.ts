import { config } from "@b4run/cli"
import { MemorySaver } from "@langchain/langgraph"
import { shelf } from "./src/lib/shelf.js"

export default config({
  backends: { filesystem: shelf },
  checkpointer: new MemorySaver(),
  agentsMd: { writable: false },
  toolOutput: { offloadThresholdChars: 8000, noOffloadTools: ["findBooks"], previewLines: 4 },
  summarization: { enabled: true, tokenCounter: (text) => text.length / 4 },
  leftOut: ["toolOutput.previewLines", "summarization"],
})
