import { defineAuth, reject } from "@b4run/sdk"

const cards = new Map<string, { id: string; branch: string }>()

export default defineAuth({
  setup() {
    cards.set("7001", { id: "reader-1", branch: "north" })
  },
  authenticate({ headers, url }) {
    const card = headers["x-card"]
    if (card === undefined) return url.startsWith("/store") ? reject(401) : undefined
    return cards.get(card) ?? reject(403, { error: "This card is blocked." })
  },
})
