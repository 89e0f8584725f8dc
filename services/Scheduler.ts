import type { SqlError } from "@effect/sql/SqlError"
import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"

/** Queues what is due, reclaims stale jobs and announces overdue Sources. Of all processes, only the leader does. */
export class Scheduler extends Context.Tag("Scheduler")<
  Scheduler,
  {
    /** Leads whenever nobody else does. Outlasts the database going away. */
    readonly run: Effect.Effect<never>
    /** One tick, unless another process leads. */
    readonly runOnce: Effect.Effect<void, SqlError>
  }
>() {}
