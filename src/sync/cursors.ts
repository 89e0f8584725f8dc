/** How far an incremental Source has read, and where its next run starts. */
import { createHash } from "node:crypto"
import { readMark } from "../mapping/increments.js"
import type { MappingPlan } from "../mapping/plan.js"
import type { MappedBatch } from "../mapping/rows.js"
import { type SourceDefinition, upstreamOf } from "../schema/sourceDefinition.js"
import { isSqlType } from "../schema/sourceTypes.js"
import { nextFiring } from "../worker/cron.js"
import type { RowError } from "./rows.js"
import { isBefore, lessOverlap, type Mark, markText, timeMark } from "./watermarks.js"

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

const markIn = (cursor: Cursor | undefined): Mark | undefined =>
  typeof cursor?.watermark === "string" ? (readMark(cursor.watermark) as Mark) : undefined

/** The lowest watermark that a run takes. */
export const floorOf = (cursor: Cursor | undefined, { watermark_overlap }: SourceDefinition): Mark | undefined => {
  const mark = markIn(cursor)
  return mark && lessOverlap(mark, watermark_overlap)
}

/** Follows the watermarks of one run's rows. */
export class HighWater {
  /** Rows of two types of watermark cannot be put in order. */
  isMixed = false
  private type: Mark["type"] | undefined
  private highest: Mark | undefined
  private readonly failed: Array<RowError> = []
  private readonly start: Mark

  /** Rows below `floor` are left out. */
  constructor(
    from: Cursor | undefined,
    private readonly floor: Mark | undefined,
    startedAt: number
  ) {
    this.highest = markIn(from)
    this.type = this.highest?.type
    this.start = timeMark(startedAt)
  }

  private isNew(mark: Mark | null | undefined): boolean {
    if (!mark) return true
    this.isMixed ||= mark.type !== (this.type ??= mark.type)
    if (this.floor !== undefined && isBefore(mark, this.floor)) return false
    // A later time is a wrong clock's, or that of a change during the read, which may have passed others by.
    const isAhead = mark.type === "timestamp" && isBefore(this.start, mark)
    if (!isAhead && (this.highest === undefined || isBefore(this.highest, mark))) this.highest = mark
    return true
  }

  take(batch: MappedBatch): MappedBatch {
    const rows = batch.rows.splice(0).filter(({ mark }) => this.isNew(mark))
    const errors = batch.errors.filter(({ mark }) => this.isNew(mark))
    for (const error of errors) this.failed.push(error)
    return { rows, errors }
  }

  /** Stops at the first row that failed, so that each run tries it again. Undefined when it cannot tell where that is. */
  watermark(forgiven: ReadonlyArray<RowError>): string | null | undefined {
    let reached = this.highest
    const skipped = new Set(forgiven)
    for (const { mark } of this.failed.filter((error) => !skipped.has(error))) {
      if (mark === undefined) return undefined
      if (mark !== null && reached !== undefined && isBefore(mark, reached)) reached = mark
    }
    return reached === undefined ? null : markText(reached)
  }
}
