import * as Context from "effect/Context"
import * as Data from "effect/Data"
import type { Stream } from "effect/Stream"
import type { MappingPlan } from "../src/mapping/plan.js"
import type { MappedBatch } from "../src/mapping/rows.js"
import type { RowBatch } from "../src/sync/rows.js"
import { grouped } from "../src/text/phrases.js"
import type { SourceInput } from "./SourceReader.js"

export class TooManyRowErrors extends Data.TaggedError("TooManyRowErrors")<{ readonly limit: number }> {
  override get message(): string {
    return `More than ${grouped(this.limit)} rows failed, so nothing was saved. Fix them, or raise scribe.sources.max_row_errors.`
  }
}

/** Turns rows of text into typed values under a key. A row that does not fit becomes a row error in its batch. */
export class Mapper extends Context.Tag("Mapper")<
  Mapper,
  {
    /** Fails, and so stops the reading, after the batch that takes the errors past `max_row_errors`. */
    readonly map: <E>(
      plan: MappingPlan,
      input: Pick<SourceInput, "positions" | "jsonPositions" | "types">,
      batches: Stream<RowBatch, E>
    ) => Stream<MappedBatch, E | TooManyRowErrors>
  }
>() {}
