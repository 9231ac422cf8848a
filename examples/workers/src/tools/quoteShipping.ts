const CENTS_PER_KILOGRAM = { home: 300, europe: 700, world: 1500 }

interface Parcel {
  /** @exclusiveMinimum 0 */
  grams: number
  zone: "home" | "europe" | "world"
}

/** Give the price of sending a parcel. */
export default ({ grams, zone }: Parcel) => ({ cents: Math.ceil(grams / 1000) * CENTS_PER_KILOGRAM[zone] })
