/** Make an order's shipping free. */
export default (input: { order: string }) => `Waived for ${input.order}.`
