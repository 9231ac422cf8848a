// Stands in for the SDK's shims for Node, which bring Ajv. toolc validates by itself, so a bundle gets the small validator.

export { CfWorkerJsonSchemaValidator as DefaultJsonSchemaValidator } from "@modelcontextprotocol/server/validators/cf-worker"

// To import it would run each of its getters.
export const process: NodeJS.Process = globalThis.process
