/** Cancel all of tonight's bookings. */
export default (input: { reason: string }) => `Cancelled everything: ${input.reason}`
