// Strips types for webpack and Rspack.
module.exports = (source) => require("esbuild").transformSync(source, { loader: "ts" }).code
