import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import type { HttpUnreachable } from "./Http.js"

export class Resolver extends Context.Tag("Resolver")<
  Resolver,
  { readonly addressesOf: (host: string) => Effect.Effect<ReadonlyArray<string>, HttpUnreachable> }
>() {}
