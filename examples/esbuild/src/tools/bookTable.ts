import { z } from "zod"

export const Booking = z.object({ name: z.string(), guests: z.number(), terrace: z.boolean().optional() })

/** Book a table for tonight. */
export default (input: z.infer<typeof Booking>) => `Booked for ${input.guests} under "${input.name}".`
