// What an error may tell a model or a client. The whole of it goes to the server's log.

import { messageOf } from "./values.js"

const SECRET_NAME =
  /(?:KEYS?|SECRETS?|TOKEN|PASSWORD|PASSWD|PASSPHRASE|CREDENTIALS?)(?:_|$)|_(?:PASS|PWD|AUTH|DSN|SALT|PAT)$/i
/** A shorter value, such as `true`, would be found in innocent text. */
const SHORTEST_SECRET = 6
const URL_CREDENTIALS = /(?<=\w:\/\/)[^\s/]+(?=@)/g
const QUERY_CREDENTIALS = /(?<=[?&][\w-]{0,40}(?:key|secret|token|password|signature|sig)=)[^\s&"'#]+/gi
const MASK = "[redacted]"

/** `text` without the credentials of URLs, and without the values of the environment's secret variables. */
export function withoutSecrets(text: string): string {
  const secrets = Object.entries(globalThis.process?.env ?? {})
    .flatMap(([name, value = ""]) => [SECRET_NAME.test(name) ? value.trim() : "", passwordIn(value)])
    .filter((secret) => secret.length >= SHORTEST_SECRET)
    .flatMap((secret) => [secret, JSON.stringify(secret).slice(1, -1), encodeURIComponent(secret)])
    .sort((left, right) => right.length - left.length)
  return secrets
    .reduce((rest, secret) => rest.replaceAll(secret, MASK), text)
    .replace(URL_CREDENTIALS, MASK)
    .replace(QUERY_CREDENTIALS, MASK)
}

function passwordIn(url: string): string {
  return /^[\w+]+:\/\/[^:/]*:(.+)@/.exec(url)?.[1] ?? ""
}

/** Runs a guard. Its error may hold a secret, so that is logged, and the one that is thrown says only that it failed. */
export async function onlyLogged<Result>(guard: string, work: () => Result | Promise<Result>): Promise<Result> {
  try {
    return await work()
  } catch (cause) {
    console.error(`toolc: ${guard} failed: ${cause instanceof Error ? cause.stack : messageOf(cause)}`)
    throw new Error("A guard failed. See the server's log.", { cause })
  }
}
