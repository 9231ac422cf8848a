// What the server's process and the tools' process say to each other.

import type { Tool } from "@modelcontextprotocol/server"
import type { HostedRoute } from "../../client/hosted.js"
import type { Owner } from "../../runtime/admission/owner.js"
import type { OAuthSettings } from "../../runtime/authoring/oauth.js"
import type { Progress } from "../../runtime/authoring/tool.js"
import type { Attempt, ClientQuestion, HttpRequest, LogMessage, Rejection, Reply } from "../../runtime/mcp/source.js"
import type { Format } from "../../runtime/providers/rules.js"
import type { Bundling } from "../bundling.js"

/** An HTTP request that has been admitted. Its principal stays with the tools, since it need not be JSON. */
export interface Ticket {
  readonly id: number
  /** For a process that has not seen the request, and so runs the guards again. */
  readonly request: HttpRequest
}

interface Loading {
  readonly provider?: Format
  readonly loaders: Bundling["loaders"]
}

/** What the server can ask, each with its answer. */
export interface Requests {
  /** Adds the module's tools to those loaded, and lists them. */
  load(route: Omit<HostedRoute, "manifest" | "bundle"> & Loading): { tools: Tool[]; oauth?: OAuthSettings }
  admit(ticket: Ticket): { rejection: Rejection } | { owner?: Owner }
  attempt(call: { attempt: Attempt; ticket?: Ticket; wantsProgress: boolean; canWait: boolean }): Reply
  ping(nothing: null): null
}

export type Method = keyof Requests
export type Params<Name extends Method> = Parameters<Requests[Name]>[0]
export type Answer<Name extends Method> = ReturnType<Requests[Name]>

export type ToWorker =
  | { readonly type: "request"; readonly id: number; readonly method: Method; readonly params: unknown }
  | { readonly type: "cancel"; readonly id: number }
  /** `failure` says why the client gave no answer. */
  | { readonly type: "told"; readonly questionId: number; readonly answer?: unknown; readonly failure?: string }

export type FromWorker =
  | { readonly type: "started"; readonly id: number }
  | { readonly type: "progress"; readonly id: number; readonly update: Progress }
  | { readonly type: "log"; readonly id: number; readonly message: LogMessage }
  | { readonly type: "asked"; readonly id: number; readonly questionId: number; readonly question: ClientQuestion }
  | { readonly type: "answered"; readonly id: number; readonly answer: unknown }
  | { readonly type: "failed"; readonly id: number; readonly reason: string }
  /** An exception went uncaught, so the process should take no more calls. */
  | { readonly type: "unsound" }
  | ({ readonly type: "imported" } & ImportedFile)

/** A pipe on which nothing is said. It closes when the server's process ends, however that comes about. */
export const LIFELINE_FD = 4

export interface ImportedFile {
  readonly path: string
  /** Taken before the file was read. */
  readonly stamp: string
}
