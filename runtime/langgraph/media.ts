// Which of a tool's content parts a model gets. Providers fail a whole request over one
// part that they do not take, so a part goes only where the model's profile admits it.

import type { BaseChatModel } from "@langchain/core/language_models/chat_models"
import type { ContentBlock } from "@langchain/core/messages"
import type { B4ContentPart } from "../authoring/tool.js"
import { providerOf } from "./model.js"

type MediaPart = Exclude<B4ContentPart, { type: "text" }>

const COMMON_IMAGES = ["jpeg", "png", "gif", "webp"]
const GOOGLE_IMAGES = ["jpeg", "png", "webp", "heic", "heif"]

export interface DroppedPart {
  readonly index: number
  readonly type: MediaPart["type"]
  readonly source: MediaPart["source"]["type"]
  readonly reason: string
}

export function selectMedia(
  parts: readonly B4ContentPart[],
  model: BaseChatModel,
): { blocks: ContentBlock[]; dropped: DroppedPart[] } {
  const blocks: ContentBlock[] = []
  const dropped: DroppedPart[] = []
  for (const [index, part] of parts.entries()) {
    if (part.type === "text") continue
    const reason = reasonToDrop(part, model)
    if (reason) dropped.push({ index, type: part.type, source: part.source.type, reason })
    else blocks.push(toBlock(part))
  }
  return { blocks, dropped }
}

function reasonToDrop({ type, source }: MediaPart, model: BaseChatModel): string | undefined {
  const { profile } = model
  const provider = providerOf(model)
  const { asInput, inResult } = {
    image: { asInput: profile.imageInputs, inResult: profile.imageToolMessage },
    document: { asInput: profile.pdfInputs, inResult: profile.pdfToolMessage },
    audio: { asInput: profile.audioInputs, inResult: false },
    video: { asInput: profile.videoInputs, inResult: false },
  }[type]
  if (type === "document" && source.mimeType !== "application/pdf") return "document_not_pdf"
  if (!asInput) return "modality_unsupported"
  // OpenAI's profiles admit it, but Chat Completions takes only text from a tool.
  if (!inResult || provider === "openai" || provider === "azure") return "tool_result_media_unsupported"
  if (type === "image" && !takesImage(provider, source)) return "image_type_unsupported"
  if (source.type === "file" && provider !== "anthropic") return "file_source_unsupported"
  if (source.type === "file" && (source.provider ?? provider) !== provider) return "foreign_file_provider"
  if (source.type === "url" && profile.imageUrlInputs === false) return "url_source_unsupported"
  return undefined
}

/** One image of another type would fail this request, and every later one of the thread. */
function takesImage(provider: string, source: MediaPart["source"]): boolean {
  const extension =
    source.type === "url" ? /\.(svg|bmp|tiff?|avif|hei[cf]|gif|ico)(?:[?#]|$)/i.exec(source.value)?.[1] : undefined
  const type = source.mimeType ?? (extension && `image/${extension}`)
  const taken = /google/i.test(provider) ? GOOGLE_IMAGES : COMMON_IMAGES
  return type === undefined || taken.some((subtype) => plainType(type) === `image/${subtype}`)
}

/** Providers compare the type as it is written. */
function plainType(mimeType: string): string {
  return mimeType
    .toLowerCase()
    .replace(/\s*;.*/, "")
    .replace("image/jpg", "image/jpeg")
}

function toBlock({ type, source }: MediaPart): ContentBlock {
  const field = { data: "data", url: "url", file: "fileId" }[source.type]
  const { value, mimeType } = source
  return {
    type: type === "document" ? "file" : type,
    [field]: value,
    ...(mimeType && { mimeType: plainType(mimeType) }),
  }
}
