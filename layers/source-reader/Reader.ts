import type * as Effect from "effect/Effect"
import type { Scope } from "effect/Scope"
import type { Http } from "../../services/Http.js"
import type { Secrets } from "../../services/Secrets.js"
import type { Settings } from "../../services/Settings.js"
import type { ReadError, ReadRequest, SourceInput } from "../../services/SourceReader.js"

export type ReaderNeeds = Settings | Secrets | Http

/** What each type of Source has. */
export type Reader = (request: ReadRequest) => Effect.Effect<SourceInput, ReadError, Scope | ReaderNeeds>
