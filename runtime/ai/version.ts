// What differs between the versions of the AI SDK. A bundler would refuse to import by name what version 6 lacks.

import * as ai from "ai"

export const IS_VERSION_7: boolean = "isStepCount" in ai

export const toolSearch: typeof ai.toolSearch | undefined =
  "toolSearch" in ai ? Reflect.get(ai, "toolSearch") : undefined
