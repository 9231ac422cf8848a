export interface Order {
  /** The number on the receipt, such as "A-1001". */
  readonly orderId: string
  readonly title: string
  readonly cents: number
  readonly status: "packed" | "shipped" | "delivered" | "refunded"
}

export interface Refund extends Pick<Order, "orderId"> {
  /** The amount to pay back, in cents. */
  readonly cents: number
  readonly reason: "damaged" | "late" | "unwanted"
}
