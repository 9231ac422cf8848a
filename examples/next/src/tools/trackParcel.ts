import { type ParcelQuery, PLACES } from "@/parcels"

/** Say where a parcel is. */
export default ({ parcel }: ParcelQuery) => ({ parcel, place: PLACES.get(parcel) ?? "unknown" })
