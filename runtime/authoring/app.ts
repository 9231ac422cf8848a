// What TypeScript knows of the app. Without the generated declarations, each of these types takes anything.
//
// Every route of a large app is checked against them, so nothing here looks at a tool's type until that tool is named.

import type { RejectResult } from "./middleware.js"

declare global {
  /** The generated declarations fill it in. It is global, so that it holds under every name of this package. */
  interface ToolcApp {}
}

type Nothing = Record<never, never>
type Member<Type, Key, Otherwise = Nothing> = Key extends keyof Type ? Type[Key] : Otherwise
type OrElse<Type, Otherwise> = [Type] extends [never] ? Otherwise : Type

type Routes = Member<ToolcApp, "routes">
type Shared = Member<ToolcApp, "shared">

export type RoutePath = "routes" extends keyof ToolcApp ? keyof Routes & string : string

type Offered<Path> = Member<Member<ToolcApp, "offered">, Path>

/** The signatures of the route's tools, but for the shared ones that it withholds. */
type Calls<Path> = Offered<Path> & Member<Member<Routes, Path>, "withheld">

/** `Exclude` looks at each name, which few routes need. */
type WithoutTask<Names> = "task" extends Names ? Exclude<Names, "task"> : Names

type CalledNames<Path> = Path extends unknown ? WithoutTask<keyof Calls<Path>> : never

/** The names that a scope may have in some route of the app. */
export type AppToolName = CalledNames<keyof Routes> | keyof Shared

/** The names that the scope of one route may have. */
export type RouteToolName<Path> = Path extends keyof Routes ? CalledNames<Path> | keyof Shared : string

type InputOf<Call> = Call extends (input: infer Input) => void ? Exclude<Input, undefined> : never

type Listed<Path, List> = Path extends keyof Routes ? Member<Routes[Path], List, never> : never

/** The routes that `Paths` can dispatch to, at any depth. */
type Below<Paths, Seen = never, New = Exclude<Listed<Paths, "subagents">, Seen>> = [New] extends [never]
  ? Seen
  : Below<New, Seen | New>

type OwnCall<Path, Name> = Path extends unknown ? Member<Calls<Path>, Name, Member<Shared, Name, never>> : never
type OfferedCall<Path, Name> = Path extends unknown ? Member<Offered<Path>, Name, never> : never

/** What a route's constraint on that name is called with. It binds the route's subagents, whose tool may be another. */
export type RouteToolInput<Path, Name> = OrElse<InputOf<OwnCall<Path, Name> | OfferedCall<Below<Path>, Name>>, unknown>

/** For each tool that is not shared, the routes that have one of its name. */
type Homes = { [Path in keyof Routes as Exclude<keyof Calls<Path>, keyof Shared>]: Path }

/** For each name that has a constraint, the routes that have one. */
type Constrainers = { [Path in keyof Routes as Listed<Path, "constrained"> & string]: Path }

/** As `RouteToolInput`, where the route is not stated. Until a constraint is compiled, it may be in any route. */
export type AppToolInput<Name> = RouteToolInput<
  // `Member` would work out all the keys of `Homes` again for each name.
  Name extends keyof Constrainers ? Constrainers[Name] : Name extends keyof Homes ? Homes[Name] : keyof Routes,
  Name
>

/** The module of a tool that the route offers. */
export type ToolModule<Path, Name> = Member<Member<Member<Routes, Path>, "tools">, Name>

type ResultOf<Hook> = Hook extends (request: never) => infer Result ? Awaited<Result> : never

type Auth = Member<Member<ToolcApp, "auth">, "default">

/** What the app's `src/auth.ts` returns for a caller. */
export type AppPrincipal<Otherwise> = OrElse<
  Exclude<ResultOf<Member<Auth, "authenticate">>, RejectResult | null | undefined | false>,
  Otherwise
>

type MiddlewareModule = Member<ToolcApp, "middleware">
type Middleware = Member<MiddlewareModule, "default", Member<MiddlewareModule, "middleware">>
type ContextOf<Result> = Result extends { readonly context?: infer Context } ? Exclude<Context, undefined> : never
type KeyOfAny<Type> = Type extends unknown ? keyof Type : never

/** A field that only some of the contexts have can be read from all. */
type Aligned<Context, All = Context> = Context extends unknown
  ? Readonly<Context & { [Key in Exclude<KeyOfAny<All>, keyof Context>]?: undefined }>
  : never

/** What the app's middleware passes to `allow`. */
export type MiddlewareContext = OrElse<
  Aligned<ContextOf<Exclude<ResultOf<Member<Middleware, "handle", Middleware>>, { readonly status: number }>>>,
  Readonly<Record<string, unknown>>
>
