import type { B4ToolContext } from "@b4run/sdk"

/** Lend a book to the caller. */
export default async ({ title }: { title: string }, { principal, middleware, fs }: B4ToolContext) => {
  if (!principal) return { result: "Only a member can borrow." }
  await fs.writeFile(`${principal.id}.txt`, `${title}, from the ${principal.branch} branch`)
  return { borrower: principal, desk: middleware?.branch }
}
