/** The rows that an incremental run reads: of one input from a watermark on, or of the files that are new. */
import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import { type Part, type SourceInput, SourceReader } from "../../services/SourceReader.js"
import type { MappedBatch } from "../../src/mapping/rows.js"
import { isFileType } from "../../src/schema/sourceTypes.js"
import type { HighWater } from "../../src/sync/HighWater.js"
import { joinedName, PART_LINES, type RowBatch } from "../../src/sync/rows.js"
import { isBefore, type Mark, sinceOf } from "../../src/sync/watermarks.js"
import { mapping, readRequest, type Running } from "./running.js"

const inPart = (batch: RowBatch, part: number, parts: number): RowBatch => {
  const moved = <A extends { readonly line: number }>(row: A): A => ({ ...row, line: part * PART_LINES + row.line })
  const progress = (part + batch.progress) / parts
  return { ...batch, progress, rows: batch.rows.splice(0).map(moved), errors: batch.errors.map(moved) }
}

/** `onOpen` gets each input before its rows are read. A new file is new as a whole, so `floor` is not for `parts`. */
export const incrementalInput = Effect.fnUntraced(function* (
  running: Running,
  {
    floor,
    highWater,
    parts
  }: { floor: Mark | undefined; highWater: HighWater; parts: ReadonlyArray<Part> | undefined },
  onOpen: (name: string, input: SourceInput) => void
) {
  const { time_zone, type } = running.source.definition
  const [reader, map] = [yield* SourceReader, yield* mapping(running)]
  const request = { ...readRequest(running), isPartial: true }
  if (parts !== undefined) {
    const name = joinedName(parts.map((part) => part.name))
    const rowsOf = ([index, part]: readonly [number, Part]) =>
      Effect.map(reader.open({ ...request, part: part.name }), (input) => {
        onOpen(name, input)
        const batches = Stream.map(input.rows(), (batch) => inPart(batch, index, parts.length))
        return map(input, batches, highWater.take)
      }).pipe(Stream.unwrapScoped)
    return { name, batches: Stream.flatMap(Stream.fromIterable(parts.entries()), rowsOf) }
  }

  const input = yield* reader.open({ ...request, since: floor && sinceOf(floor, time_zone) })
  const name = joinedName([input.name])
  onOpen(name, input)
  highWater.stayBelow(input.watermarkCeiling)
  if (floor === undefined || !isFileType(type)) return { name, batches: map(input, input.rows(), highWater.take) }

  const isOld = ({ mark }: { readonly mark?: Mark | null | undefined }) =>
    mark?.type === floor.type && isBefore(mark, floor)
  const unmarked = new Set<string>()
  const newer = ({ errors, rows }: MappedBatch) => {
    for (const { key, mark } of rows) if (mark === null) unmarked.add(key)
    return highWater.take({
      rows: rows.splice(0).filter((row) => !isOld(row)),
      errors: errors.filter((error) => !isOld(error))
    })
  }
  // A row without a watermark is always read, and would win over an old one with its key if that were left out.
  const rivals = ({ rows }: MappedBatch) => ({
    rows: rows.splice(0).filter((row) => isOld(row) && unmarked.has(row.key)),
    errors: []
  })
  const again = Stream.suspend(() => (unmarked.size === 0 ? Stream.empty : map(input, input.rows(), rivals)))
  return { name, batches: Stream.concat(map(input, input.rows(), newer), again) }
})
