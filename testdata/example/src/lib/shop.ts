import type { Order } from "./types.js"

export const orders: Order[] = [
  { orderId: "A-1001", title: "A World Atlas", cents: 6400, status: "delivered" },
  { orderId: "A-1002", title: "Pocket Birds", cents: 1200, status: "shipped" },
]

export const policies = [
  { title: "Damaged books", text: "A book that arrives damaged is refunded in full." },
  { title: "Late deliveries", text: "Postage is refunded when a parcel is over a week late." },
]

export function findOrder(orderId: string): Order {
  const order = orders.find((candidate) => candidate.orderId === orderId)
  if (!order) throw new Error(`There is no order ${orderId}.`)
  return order
}
