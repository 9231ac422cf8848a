export interface ParcelQuery {
  /** The number on the label, such as P-100. */
  parcel: string
}

export const PLACES = new Map([["P-100", "the depot in Leeds"]])
