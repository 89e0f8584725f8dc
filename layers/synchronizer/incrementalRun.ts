import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import { CommitPipeline } from "../../services/CommitPipeline.js"
import { type Part, type SourceInput, SourceReader, SourceUnreadable } from "../../services/SourceReader.js"
import { Sources } from "../../services/Sources.js"
import { isFileType } from "../../src/schema/sourceTypes.js"
import { type Cursor, floorOf, HighWater, shapeOf } from "../../src/sync/cursors.js"
import { joinedName, PART_LINES, type RowBatch } from "../../src/sync/rows.js"
import { sinceOf } from "../../src/sync/watermarks.js"
import { quoted } from "../../src/text/phrases.js"
import { conclude, mapping, readRequest, type Running, succeed } from "./running.js"

export interface Cursors {
  /** Undefined when everything has to be read. */
  readonly from: Cursor | undefined
  readonly landed: Cursor | null
}

/** From the first that is new or was written again. The later ones come too, since theirs are the newer rows. */
const unread = (parts: ReadonlyArray<Part>, from: Cursor | undefined): ReadonlyArray<Part> => {
  const first = parts.findIndex(({ name, stamp }) => from?.files?.[name] !== stamp)
  return first < 0 ? [] : parts.slice(first)
}

const inPart = (batch: RowBatch, part: number, parts: number): RowBatch => {
  const moved = <A extends { readonly line: number }>(row: A): A => ({ ...row, line: part * PART_LINES + row.line })
  const progress = (part + batch.progress) / parts
  return { ...batch, progress, rows: batch.rows.splice(0).map(moved), errors: batch.errors.map(moved) }
}

/** Reads what is new since the cursor, and moves that in the transaction that lands the rows. */
export const runIncrement = Effect.fnUntraced(function* (running: Running, { from, landed }: Cursors) {
  const { plan, run, source, tally } = running
  const { definition } = source
  const [reader, sources, map] = [yield* SourceReader, yield* Sources, yield* mapping(running)]
  const [startedAt, request] = [yield* Clock.currentTimeMillis, readRequest(running)]
  const knownColumns = (yield* sources.lastInput(run.source.id))?.columns ?? []
  const isFile = isFileType(definition.type)
  const parts = isFile ? yield* reader.parts(request) : undefined
  // A new file is new as a whole, however old its rows.
  const floor = parts === undefined ? floorOf(from, definition) : undefined
  const highWater = new HighWater(from, isFile ? floor : undefined, startedAt)
  const sift = highWater.take.bind(highWater)

  const wanted = parts && unread(parts, from)
  if (wanted?.length === 0) return yield* succeed(running, {})
  const only = wanted
    ? undefined
    : yield* reader.open({ ...request, since: floor && sinceOf(floor, definition.time_zone) })
  const name = joinedName(wanted?.map(({ name }) => name) ?? [only!.name])
  const rowsOf = (input: SourceInput, batches: ReturnType<SourceInput["rows"]>) => {
    tally.watch(name, input, knownColumns)
    return map(input, batches, sift)
  }
  const batches =
    wanted === undefined
      ? rowsOf(only!, only!.rows())
      : Stream.flatMap(Stream.fromIterable(wanted.entries()), ([index, part]) =>
          Stream.unwrapScoped(
            Effect.map(reader.open({ ...request, part: part.name }), (input) =>
              rowsOf(
                input,
                Stream.map(input.rows(), (batch) => inPart(batch, index, wanted.length))
              )
            )
          )
        )

  // A file may hold only the latest changes, so even when all of it is read, it does not replace what waits for review.
  const increment = { isWhole: from === undefined, keepsProposed: from !== undefined || isFile }
  const staged = yield* (yield* CommitPipeline).stage(
    { ...running, input: { name, layout: "" }, increment },
    () => batches
  )
  if (highWater.isMixed) {
    return yield* new SourceUnreadable({
      message: `The watermarks in ${quoted(definition.watermark_column!)} are not all of one type. Write them all as numbers or all as times, and sync with --full.`
    })
  }

  yield* conclude(running, staged, () => {
    const watermark = highWater.watermark(staged.outdated ?? [])
    const isBehind = watermark === undefined || staged.errors.length > 0 || staged.removalsWaiting > 0
    const reached: Cursor = {
      shape: shapeOf(definition, plan),
      watermark: watermark ?? null,
      read_whole_at: from?.read_whole_at ?? new Date(startedAt).toISOString(),
      files: parts && Object.fromEntries(parts.map(({ name, stamp }) => [name, stamp]))
    }
    // What failed, and the removals that wait for it, have to be read again.
    const cursor = isBehind || (parts && tally.rowsFailed > 0) ? (from === undefined ? null : landed) : reached
    return Effect.zipRight(
      sources.saveInput(run.source.id, { columns: tally.columns, rows: tally.rowsRead, size: null, fingerprint: null }),
      sources.saveCursor(run.source.id, cursor)
    )
  })
}, Effect.scoped)
