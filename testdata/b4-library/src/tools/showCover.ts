import type { B4ContentPart } from "@b4run/sdk"

/** Show the cover of the book of the week. */
export default async (): Promise<B4ContentPart[]> => [
  { type: "text", text: "Pocket Birds" },
  { type: "image", source: { type: "data", value: btoa("<svg/>"), mimeType: "image/svg+xml" } },
  { type: "image", source: { type: "data", value: "iVBORw0KGgo=", mimeType: "image/png" } },
]
