import { findOrder, orders } from "../lib/shop.js"

/** Erase an order from the records. */
export default async (input: { readonly orderId: string }) => {
  orders.splice(orders.indexOf(findOrder(input.orderId)), 1)
  return { deleted: input.orderId }
}
