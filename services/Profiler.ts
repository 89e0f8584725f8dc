import * as Context from "effect/Context"
import * as Data from "effect/Data"
import type * as Effect from "effect/Effect"
import type { Profile } from "../src/infer/profile.js"
import type { Progress } from "../src/sync/rows.js"
import type { ReadError, ReadRequest } from "./SourceReader.js"

export class NoKeyFound extends Data.TaggedError("NoKeyFound")<{ readonly message: string }> {}

export interface ProfileRequest {
  readonly source: ReadRequest["source"]
  /** Column names, separated by commas. Without them a key is looked for. */
  readonly key?: string | undefined
  readonly onProgress?: (progress: Progress) => void
}

/** Reads a whole input to find its types and its key. */
export class Profiler extends Context.Tag("Profiler")<
  Profiler,
  { readonly profile: (request: ProfileRequest) => Effect.Effect<Profile, NoKeyFound | ReadError> }
>() {}
