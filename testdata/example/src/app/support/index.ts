import { agent } from "toolc"

export default agent({
  model: "gpt-5",
  systemPrompt: "You help the customers of a bookshop. Ask the researcher about policy before you refund.",
  tools: {
    deny: ["deleteOrder"],
    approve: ["sendEmail"],
    constrain: {
      refund: ({ cents }) => {
        if (cents <= 0) return "A refund must be more than zero."
        return cents <= 2000 || { approve: true }
      },
    },
  },
})
