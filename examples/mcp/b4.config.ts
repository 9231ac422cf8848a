import { config } from "toolc"

export default config({ outputSchemas: true })
