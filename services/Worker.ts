import type { SqlError } from "@effect/sql/SqlError"
import * as Context from "effect/Context"
import * as Data from "effect/Data"
import type * as Effect from "effect/Effect"

export class LivenessUnwritable extends Data.TaggedError("LivenessUnwritable")<{ readonly message: string }> {}

/** How many runs of jobs ended in each way, by the status that the log gives them. */
export type Endings = Record<string, number>

/**
 * Runs jobs in `scribe.worker.concurrency` slots. Interrupting either call is the way to stop it: running jobs get
 * their grace, and the rest go back to the queue.
 */
export class Worker extends Context.Tag("Worker")<
  Worker,
  {
    /** Outlasts the database going away. */
    readonly run: Effect.Effect<never, LivenessUnwritable>
    /** Ends when no job is due, or `limit` have run. */
    readonly runDue: (limit?: number) => Effect.Effect<Endings, SqlError>
  }
>() {}
