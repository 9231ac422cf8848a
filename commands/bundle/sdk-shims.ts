// Stands in for the SDK's shims for Node, which bring Ajv. toolc validates by itself, so a bundle gets the small validator.

export { default as process } from "node:process"
export { CfWorkerJsonSchemaValidator as DefaultJsonSchemaValidator } from "@modelcontextprotocol/server/validators/cf-worker"
