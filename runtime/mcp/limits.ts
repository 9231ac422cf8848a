// The size of a message. The official client reads as much over stdio as a server does, and hangs up on more.

export const MAX_MESSAGE_BYTES = 10 * 1024 * 1024
export const TOO_LARGE = `A message can't be larger than ${MAX_MESSAGE_BYTES / 1024 / 1024} MiB.`

/** The client also counts the envelope, and whatever follows in the same read. */
const MAX_PAYLOAD_BYTES = MAX_MESSAGE_BYTES - 128 * 1024

export function bytesOf(value: unknown): number {
  return new TextEncoder().encode(JSON.stringify(value)).length
}

export function fitsInMessage(payload: unknown): boolean {
  return bytesOf(payload) <= MAX_PAYLOAD_BYTES
}
