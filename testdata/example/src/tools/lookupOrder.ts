import type { ToolDisplay } from "toolc"
import { findOrder } from "../lib/shop.js"
import type { Order } from "../lib/types.js"

type Input = Pick<Order, "orderId">

export const display = {
  icon: "read",
  running: ({ orderId }) => `Looking up ${orderId}`,
  done: ({ orderId }) => `Looked up ${orderId}`,
} satisfies ToolDisplay<Input, Order>

/** Get an order's title, price and delivery status. */
export default async (input: Input) => findOrder(input.orderId)
