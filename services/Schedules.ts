import type { SqlError } from "@effect/sql/SqlError"
import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import type { Appointment } from "../src/worker/timetable.js"

/** When each schedule fires next. It is stored, so that a firing outlives the leader who was to make it. */
export class Schedules extends Context.Tag("Schedules")<
  Schedules,
  {
    /** `now` is the database's, so that leaders whose clocks differ agree on what is due. */
    readonly read: Effect.Effect<{ readonly now: number; readonly appointments: ReadonlyArray<Appointment> }, SqlError>
    /** False when someone else has replaced `before` already. Call it in the transaction that queues the firing's job. */
    readonly replace: (before: Appointment | undefined, after: Appointment) => Effect.Effect<boolean, SqlError>
    readonly remove: (appointment: Appointment) => Effect.Effect<void, SqlError>
  }
>() {}
