/** How far an incremental Source has read, and where its next run starts. */
import { createHash } from "node:crypto"
import { readMark } from "../mapping/increments.js"
import type { MappingPlan } from "../mapping/plan.js"
import { type SourceDefinition, upstreamOf } from "../schema/sourceDefinition.js"
import { isSqlType } from "../schema/sourceTypes.js"
import { nextFiring } from "../worker/cron.js"
import { lessOverlap, type Mark } from "./watermarks.js"

export interface Cursor {
  /** Of all that decides which rows are read, and what they become. */
  readonly shape: string
  readonly watermark: string | null
  readonly read_whole_at: string
  /** For a pattern: the stamp of each match that has been read. */
  readonly files?: Readonly<Record<string, string>> | undefined
}

export const fullSchedule = ({ full_schedule, sync_mode, type }: SourceDefinition): string | undefined => {
  const schedule = full_schedule ?? (sync_mode === "incremental" && isSqlType(type) ? "0 3 * * 0" : "never")
  return schedule === "never" ? undefined : schedule
}

export const shapeOf = (definition: SourceDefinition, plan: MappingPlan): string =>
  createHash("sha256")
    .update(JSON.stringify([plan.fingerprint, upstreamOf(definition), definition.on_missing]))
    .digest("hex")

/** The cursor, unless everything has to be read. A run that comes after a firing of `full_schedule` covers for it. */
export const resumable = (
  cursor: Cursor | null,
  definition: SourceDefinition,
  plan: MappingPlan,
  now: number
): Cursor | undefined => {
  if (cursor?.shape !== shapeOf(definition, plan)) return undefined
  const schedule = fullSchedule(definition)
  const due = schedule && nextFiring(schedule, Date.parse(cursor.read_whole_at), definition.schedule_time_zone)
  return typeof due === "number" && due <= now ? undefined : cursor
}

export const markIn = (cursor: Cursor | undefined): Mark | undefined =>
  typeof cursor?.watermark === "string" ? (readMark(cursor.watermark) as Mark) : undefined

/** The lowest watermark that a run takes. */
export const floorOf = (cursor: Cursor | undefined, { watermark_overlap }: SourceDefinition): Mark | undefined => {
  const mark = markIn(cursor)
  return mark && lessOverlap(mark, watermark_overlap)
}
