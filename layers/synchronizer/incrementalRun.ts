import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import { CommitPipeline } from "../../services/CommitPipeline.js"
import { type Part, SourceReader, SourceUnreadable } from "../../services/SourceReader.js"
import { Sources } from "../../services/Sources.js"
import type { MappingPlan } from "../../src/mapping/plan.js"
import type { Source } from "../../src/schema/model.js"
import { isFileType } from "../../src/schema/sourceTypes.js"
import { ColumnsSeen } from "../../src/sync/ColumnsSeen.js"
import { type Cursor, floorOf, markIn, resumable, shapeOf } from "../../src/sync/cursors.js"
import { HighWater } from "../../src/sync/HighWater.js"
import { quoted } from "../../src/text/phrases.js"
import { incrementalInput } from "./incrementalInput.js"
import { conclude, readRequest, type Running, succeed } from "./running.js"

export interface Cursors {
  /** Undefined when everything has to be read. */
  readonly from: Cursor | undefined
  readonly landed: Cursor | null
}

export const cursorsFor = Effect.fnUntraced(function* (
  id: number,
  source: Source,
  plan: MappingPlan,
  isFull?: boolean
) {
  const { landed, next } = yield* (yield* Sources).cursors(id)
  const from = isFull ? undefined : resumable(next, source.definition, plan, yield* Clock.currentTimeMillis)
  return { from, landed }
})

/** From the first that is new or was written again. The later ones come too, since theirs are the newer rows. */
const unread = (parts: ReadonlyArray<Part>, from: Cursor | undefined): ReadonlyArray<Part> => {
  const first = parts.findIndex(({ name, stamp }) => from?.files?.[name] !== stamp)
  return first < 0 ? [] : parts.slice(first)
}

/** Reads what is new since the cursor, and moves that in the transaction that lands the rows. */
export const runIncrement = Effect.fnUntraced(function* (running: Running, { from, landed }: Cursors) {
  const { plan, run, source, tally } = running
  const { definition } = source
  const [sources, startedAt] = [yield* Sources, yield* Clock.currentTimeMillis]
  const isFile = isFileType(definition.type)
  // A quiet hour may leave a file of no bytes. It counts once something is written to it.
  const matches = (yield* (yield* SourceReader).parts(readRequest(running)))?.filter(({ isEmpty }) => !isEmpty)
  const parts = matches && unread(matches, from)
  if (parts?.length === 0) return yield* succeed(running, {})

  const knownColumns = (yield* sources.lastInput(run.source.id))?.columns ?? []
  const columns = new ColumnsSeen(from === undefined ? undefined : knownColumns)
  const highWater = new HighWater(markIn(from), definition.watermark_overlap, startedAt)
  const { batches, name } = yield* incrementalInput(
    running,
    { floor: floorOf(from, definition), highWater, parts },
    (name, input) => {
      tally.watch(name, input, knownColumns)
      columns.add(input)
    }
  )
  const increment = {
    isWhole: from === undefined,
    // A file may hold only the latest changes, so reading all of it does not replace what waits for review.
    keepsProposed: from !== undefined || (isFile && definition.on_missing !== "remove"),
    horizon: () => highWater.horizon
  }
  const staged = yield* (yield* CommitPipeline).stage(
    { ...running, input: { name, layout: "" }, increment },
    () => batches
  )
  const fault = highWater.isMixed
    ? `The watermarks in ${quoted(definition.watermark_column!)} are not all of one type. Write them all as numbers or all as times, and sync with --full.`
    : highWater.hasLiveRows && columns.fault()
  if (fault) return yield* new SourceUnreadable({ message: fault })

  yield* conclude(running, staged, () => {
    const watermark = highWater.watermark(staged.outdated ?? [])
    // What failed, and the removals that wait for it, have to be read again.
    const isBehind =
      watermark === undefined ||
      staged.errors.length > 0 ||
      staged.removalsWaiting > 0 ||
      (parts && tally.rowsFailed > 0)
    const reached: Cursor = {
      shape: shapeOf(definition, plan),
      watermark: watermark ?? null,
      read_whole_at: from?.read_whole_at ?? new Date(startedAt).toISOString(),
      files: matches && Object.fromEntries(matches.map(({ name, stamp }) => [name, stamp]))
    }
    return Effect.zipRight(
      sources.saveInput(run.source.id, { columns: columns.all(), rows: tally.rowsRead, size: null, fingerprint: null }),
      sources.saveCursor(run.source.id, !isBehind ? reached : from === undefined ? null : landed)
    )
  })
}, Effect.scoped)
