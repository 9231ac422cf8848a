import type { NextConfig } from "next"
import { withToolc } from "toolc/next"

const config: NextConfig = { reactStrictMode: true }

export default withToolc(config)
