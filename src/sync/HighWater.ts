import { readMark } from "../mapping/increments.js"
import type { MappedBatch } from "../mapping/rows.js"
import type { RowError } from "./rows.js"
import { horizonOf, isBefore, type Mark, markText } from "./watermarks.js"

/** Follows the watermarks of one run's rows. */
export class HighWater {
  /** Rows of two types of watermark cannot be put in order. */
  isMixed = false
  /** Whether any row was no tombstone. */
  hasLiveRows = false
  /** The run's start, where watermarks are times. A later one is a wrong clock's, or that of a change during the read. */
  horizon: Mark | undefined
  private type: Mark["type"] | undefined
  private ceiling: Mark | undefined
  private readonly failed: Array<RowError> = []

  constructor(
    private highest: Mark | undefined,
    private readonly overlap: string | undefined,
    private readonly startedAt: number
  ) {
    this.note(highest)
  }

  /** From this value on, changes may not be committed yet. */
  stayBelow(ceiling: string | undefined): void {
    this.ceiling = ceiling === undefined ? undefined : (readMark(ceiling) as Mark)
  }

  private note(mark: Mark | null | undefined): void {
    if (!mark) return
    if (this.type === undefined) {
      this.type = mark.type
      this.horizon = horizonOf(mark, this.overlap, this.startedAt)
    }
    this.isMixed ||= mark.type !== this.type
    const isAhead = this.horizon !== undefined && isBefore(this.horizon, mark)
    if (!isAhead && (this.highest === undefined || isBefore(this.highest, mark))) this.highest = mark
  }

  readonly take = (batch: MappedBatch): MappedBatch => {
    for (const { isDead, mark } of batch.rows) {
      this.note(mark)
      this.hasLiveRows ||= !isDead
    }
    for (const error of batch.errors) {
      this.note(error.mark)
      this.failed.push(error)
      this.hasLiveRows ||= error.key === undefined && error.column !== null
    }
    return batch
  }

  /** Stops at the first row that failed, so that each run tries it again. Undefined when it cannot tell where that is. */
  watermark(forgiven: ReadonlyArray<RowError>): string | null | undefined {
    let reached = this.highest
    const skipped = new Set(forgiven)
    const limits = this.failed.filter((error) => !skipped.has(error)).map(({ mark }) => mark)
    for (const mark of [...limits, this.ceiling ?? null]) {
      if (mark === undefined) return undefined
      if (mark !== null && reached !== undefined && isBefore(mark, reached)) reached = mark
    }
    return reached === undefined ? null : markText(reached)
  }
}
