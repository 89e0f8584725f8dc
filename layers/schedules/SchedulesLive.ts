import { SqlClient } from "@effect/sql/SqlClient"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { Schedules } from "../../services/Schedules.js"
import type { Appointment } from "../../src/worker/timetable.js"

export const SchedulesLive: Layer.Layer<Schedules, never, SqlClient> = Layer.effect(
  Schedules,
  Effect.map(SqlClient, (sql) => {
    const milliseconds = (time: string) => sql.literal(`floor(extract(epoch FROM ${time}) * 1000)::bigint`)
    const isStill = (appointment: Appointment | undefined) =>
      appointment === undefined
        ? sql`false`
        : sql`s.name = ${appointment.name} AND s.timing = ${appointment.timing} AND ${milliseconds("s.next_at")} = ${appointment.at}`
    return Schedules.of({
      read: Effect.map(
        sql<{ now: number; appointments: Array<Appointment> }>`
          SELECT ${milliseconds("now()")} AS now, coalesce(json_agg(a), '[]') AS appointments
          FROM (SELECT name, timing, ${milliseconds("next_at")} AS at FROM lorebase.schedules) a`,
        ([row]) => row!
      ),
      replace: (before, { at, name, timing }) =>
        Effect.map(
          sql`
            INSERT INTO lorebase.schedules AS s VALUES (${name}, ${timing}, ${new Date(at).toISOString()})
            ON CONFLICT (name) DO UPDATE SET timing = excluded.timing, next_at = excluded.next_at WHERE ${isStill(before)}
            RETURNING name`,
          (replaced) => replaced.length > 0
        ).pipe(
          // Another program's open transaction may hold an identical job, and the other schedules must not wait for it.
          Effect.zipLeft(sql`SET LOCAL lock_timeout = '500ms'`)
        ),
      remove: (appointment) => Effect.asVoid(sql`DELETE FROM lorebase.schedules s WHERE ${isStill(appointment)}`)
    })
  })
)
