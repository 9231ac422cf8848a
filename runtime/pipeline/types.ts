import type { Caller } from "../admission/owner.js"
import type { B4Config } from "../authoring/config.js"
import type { B4ToolContext, Progress, ToolContext, ToolDisplay } from "../authoring/tool.js"
import type { JsonSchema } from "../facts.js"
import type { Approver } from "../permissions/gatekeeper.js"
import type { ApprovalRequest, Question } from "../permissions/questions.js"
import type { CompiledTool } from "../route.js"
import type { Step } from "../steps.js"
import type { Validate } from "../validation/index.js"
import type { ParsedArguments } from "./arguments.js"
import type { ToolResult, WrapperTest } from "./results.js"
import type { Scope } from "./scope.js"

export interface AppOptions {
  /** The folder that holds `workspace/` and `.b4/`. Defaults to the working directory. */
  readonly appRoot?: string
  /** The default export of `b4.config.ts`, or `false` to go without its guards. */
  readonly config?: B4Config | false
}

/** For a host that sees no request. If the app has auth or a middleware, it needs what they gave, or `false` for each. */
export interface CallerOptions extends Omit<Caller, "middleware"> {
  readonly auth?: false
  readonly middleware?: Caller["middleware"] | false
}

export interface CallOptions extends Partial<Omit<B4ToolContext, "fs" | "progress" | keyof Caller>>, Caller {
  /** The values of the route's `[param]` segments, for constraints. */
  readonly params?: Readonly<Record<string, string | readonly string[]>>
  /** A person's answer to `approvalFor`. It answers that request only. Anything but `"once"` or `"always"` denies. */
  readonly decision?: unknown
  /**
   * The `interruptId` of each request that this call made before it paused. A `decision` then counts only if the
   * arguments are the same, and the constraint does not run again. So take them from your own record, never a client's.
   */
  readonly asked?: readonly string[]
  /** Asks a person during the call, about paths outside the workspace too. */
  readonly approver?: Approver
  readonly onStep?: (step: Step) => void | Promise<void>
  /** Is called for each `ctx.progress`, in order and before the call ends. */
  readonly onProgress?: (update: Progress & { readonly toolCallId?: string }) => void | Promise<void>
}

/** How a call ended. `text` is for the model in every case; a denial is a result, not an error. */
export type Outcome =
  | (ToolResult & { readonly status: "completed"; readonly output: unknown; readonly endsRun: boolean })
  | {
      readonly status: "invalid" | "denied" | "failed"
      readonly text: string
      /** What a failed tool threw. It is for a log, and is not enumerable. */
      readonly cause?: unknown
    }

/** A tool behind its validation and gates. */
export interface GatedTool<Options = CallOptions> extends Pick<CompiledTool, "title" | "annotations" | "outputSchema"> {
  readonly name: string
  readonly description: string
  /** What the model is shown. */
  readonly parameters: JsonSchema
  readonly returnDirect: boolean
  /** The scope leaves it for the model to search for. */
  readonly deferred?: true
  /** Repairs and validates, as a call does. */
  readonly validate: (args: unknown) => Promise<ParsedArguments>
  /** What a person must be asked before this call, if anything. Runs the constraint, never the tool. */
  approvalFor(args: unknown, options?: Options): Promise<ApprovalRequest | undefined>
  /** As `approvalFor`, and gives the rest of the call too, so that the constraint runs once. */
  prepare(args: unknown, options?: Options): Promise<PreparedCall<Options>>
  /** Repairs, validates, gates, runs and unwraps. Throws only if the call is cancelled or suspended. */
  call(args: unknown, options?: Options): Promise<Outcome>
}

export interface PreparedCall<Options = CallOptions> {
  /** What a person must be asked first, if anything. */
  readonly request?: ApprovalRequest
  /** Goes on with the same arguments. `options`, such as the `decision`, are added to those of `prepare`. */
  call(options?: Partial<Options>): Promise<Outcome>
}

/** What a host adds where one call may run inside another. */
export interface NestedCallOptions extends CallOptions {
  /** The host's id for the task that makes the call. A `toolCallId` need not be unique among subagents. */
  readonly taskId?: string
  /** The `lineage()` of the call that led to this one. */
  readonly outerCalls?: string
  /** The scopes of the routes that dispatched to this one. Their gates bind it. */
  readonly parents?: readonly Scope[]
  /** Tells one visitor from another where there is no thread. */
  readonly session?: string
}

/** Throws unless `question` is permitted. If `needed` is false, nobody is asked and only deny rules apply. */
export type Permit = (question: Question, needed?: boolean) => Promise<void>

/** A call whose arguments are valid. */
export interface ValidCall<Options> {
  /** As the model sent them, after repair. */
  readonly args: unknown
  /** As the tool gets them: an exported schema may add defaults. */
  readonly input: unknown
  readonly signal: AbortSignal
  readonly options: Options
  /** The call is resuming after an approval, so its predicates have run already. */
  readonly isResumed: boolean
}

/** What a person would be asked before a call, and whether the call needs that approval. */
export interface Gate {
  readonly question: Question
  readonly needed: boolean
}

/** What the pipeline needs to know of a tool, authored or built in. */
export interface ToolSpec<Options = CallOptions>
  extends Pick<GatedTool, "name" | "description" | "title" | "annotations" | "parameters" | "outputSchema"> {
  readonly validate: Validate
  /** `validate` is a library's, which may take what `parameters` does not. */
  readonly isLenient?: boolean
  readonly timeoutMs?: number
  readonly isWrapper?: WrapperTest
  readonly returnDirect?: boolean
  readonly display?: ToolDisplay<never, never>
  /** Replaces the gate that the scope gives. Throws a `Denial` to refuse. */
  gate?(call: ValidCall<Options>): Promise<Gate>
  run(
    input: never,
    ctx: ToolContext,
    call: { readonly args: unknown; readonly options: Options; readonly permit: Permit; lineage(): Promise<string> },
  ): unknown
}
