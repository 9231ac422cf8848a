import type { RouteTools } from "b4:routes"
import type { RuntimeContext } from "toolc"

export async function workflow(input: { readonly orderId: string }, ctx: RuntimeContext<RouteTools<"/order-status">>) {
  const order = await ctx.tools.lookupOrder({ orderId: input.orderId })
  return { summary: `${order.title} is ${order.status}.` }
}
