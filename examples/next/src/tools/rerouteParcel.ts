import type { ParcelQuery } from "@/parcels"

/** Send a parcel to another address. */
export default (input: ParcelQuery & { address: string }) => `Rerouted to ${input.address}.`
