export interface Volume {
  /** How many of the unit. */
  amount: number
  unit: "cup" | "tablespoon" | "teaspoon"
}
