/** Fail. */
export default () => {
  throw new Error("This tool always fails.")
}
