import type { Volume } from "../units.js"

const MILLILITRES = { cup: 240, tablespoon: 15, teaspoon: 5 }

/** Convert a recipe's measure to millilitres. */
export default (input: Volume) => input.amount * MILLILITRES[input.unit]
