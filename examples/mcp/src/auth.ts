import { createHash, timingSafeEqual } from "node:crypto"
import { defineAuth, reject } from "toolc"

const digest = (text: string): Buffer => createHash("sha256").update(text).digest()

// This runs for each HTTP request, and never over stdio.
export default defineAuth({
  authenticate({ headers }) {
    const token = process.env.READING_LIST_TOKEN
    const isOwner = token && timingSafeEqual(digest(headers.authorization ?? ""), digest(`Bearer ${token}`))
    return isOwner ? { id: "owner" } : reject(401, { error: "Send READING_LIST_TOKEN as a bearer token." })
  },
})
