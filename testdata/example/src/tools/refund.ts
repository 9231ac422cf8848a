import type { ToolDisplay } from "toolc"
import { findOrder, orders } from "../lib/shop.js"
import type { Refund } from "../lib/types.js"

export const display = {
  icon: "write",
  running: ({ orderId, cents }) => `Refund $${(cents / 100).toFixed(2)} for ${orderId}`,
  done: ({ orderId }) => `Refunded ${orderId}`,
} satisfies ToolDisplay<Refund>

/** Pay back all or part of an order. */
export default async (input: Refund) => {
  const order = findOrder(input.orderId)
  if (input.cents > order.cents) throw new Error(`The order cost only ${order.cents} cents.`)
  orders[orders.indexOf(order)] = { ...order, status: "refunded" }
  return { refundedCents: input.cents }
}
