/** Return some text. */
export default () => ({ result: "Some text." })
