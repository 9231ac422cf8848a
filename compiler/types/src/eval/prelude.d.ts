// The utility types, as the native evaluator reads them. It computes the `intrinsic` ones itself.
// biome-ignore-all lint/suspicious/noExplicitAny: these must match and yield `any` wherever TypeScript's own do

type PropertyKey = string | number | symbol

// Later libraries add `SharedArrayBuffer`, which has no JSON form either.
type ArrayBufferLike = ArrayBuffer

type Partial<Source> = { [Key in keyof Source]?: Source[Key] }
type Required<Source> = { [Key in keyof Source]-?: Source[Key] }
type Readonly<Source> = { readonly [Key in keyof Source]: Source[Key] }
type Record<Keys extends PropertyKey, Value> = { [Key in Keys]: Value }
type Pick<Source, Kept extends keyof Source> = { [Key in Kept]: Source[Key] }
type Omit<Source, Dropped> = Pick<Source, Exclude<keyof Source, Dropped>>

type Exclude<Member, Dropped> = Member extends Dropped ? never : Member
type Extract<Member, Kept> = Member extends Kept ? Member : never
type NonNullable<Value> = Value & {}

type Parameters<Callee> = Callee extends (...list: infer List) => any ? List : never
type ReturnType<Callee> = Callee extends (...list: any) => infer Result ? Result : any
type ConstructorParameters<Class> = Class extends abstract new (...list: infer List) => any ? List : never
type InstanceType<Class> = Class extends abstract new (...list: any) => infer Instance ? Instance : any
type ThisParameterType<Callee> = Callee extends (this: infer Receiver, ...list: never) => any ? Receiver : unknown
type OmitThisParameter<Callee> =
  unknown extends ThisParameterType<Callee>
    ? Callee
    : Callee extends (...list: infer List) => infer Result
      ? (...list: List) => Result
      : Callee
// biome-ignore lint/suspicious/noEmptyInterface: it only marks an object literal
interface ThisType<_Receiver> {}

// The one member of a built-in type whose own type matters: `Jsonify` reads it.
type __DateToJson<Text> = (key?: any) => Text

type Array<Element> = intrinsic
type ReadonlyArray<Element> = intrinsic
type Awaited<Value> = intrinsic
type NoInfer<Value> = intrinsic
type Uppercase<Text> = intrinsic
type Lowercase<Text> = intrinsic
type Capitalize<Text> = intrinsic
type Uncapitalize<Text> = intrinsic
