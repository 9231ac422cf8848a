import { agent } from "toolc"
import type { Refund } from "../../lib/types.js"

export default agent({
  model: "gpt-5",
  systemPrompt: "You help the customers of a bookshop. Ask the researcher about policy before you refund.",
  tools: {
    deny: ["deleteOrder"],
    approve: ["sendEmail"],
    constrain: {
      refund: (args) => {
        const { cents } = args as Refund
        if (cents <= 0) return "A refund must be more than zero."
        return cents <= 2000 || { approve: true }
      },
    },
  },
})
