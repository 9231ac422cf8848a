// Stands in for the SDK's shims for Node, which bring Ajv. toolc validates by itself, so a bundle gets the small
// validator.

export { CfWorkerJsonSchemaValidator as DefaultJsonSchemaValidator } from "@modelcontextprotocol/server/validators/cf-worker"

// Importing `node:process` would run each of its getters, which slows the start.
export const process: NodeJS.Process = globalThis.process
