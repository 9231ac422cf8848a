// What the binary starts when it is run without the npm launcher.

import { run } from "./main.js"

process.exitCode = await run(JSON.parse(process.argv[2] ?? ""))
