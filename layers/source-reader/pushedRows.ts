/** For a driver that pushes one row at a time. */
import { Readable } from "node:stream"
import type { Selection } from "../../src/sql/selection.js"
import type { RowBatch, Skip, SourceRow } from "../../src/sync/rows.js"

const BATCH_BYTES = 256 * 1024

export interface RowSink {
  readonly add: (values: Array<unknown>) => void
  readonly end: (error?: Error | null) => void
  readonly batches: AsyncIterator<RowBatch>
}

const cellOf = (value: unknown): string => {
  if (typeof value === "string") return value
  if (value === null) return ""
  return Buffer.isBuffer(value) ? `\\x${value.toString("hex")}` : JSON.stringify(value)
}

export const rowSink = (
  flow: { readonly pause: () => void; readonly resume: () => void },
  mostRows: number,
  finish: Selection["finish"],
  skip: Skip | undefined
): RowSink => {
  const batches = new Readable({ objectMode: true, highWaterMark: 1, read: () => flow.resume() })
  // The iterator listens only once it is asked.
  batches.on("error", () => undefined)
  let rows: Array<SourceRow> = []
  let [line, flushed, bytes] = [0, 0, 0]
  const flush = (): void => {
    const batch = { rows, errors: [], skipped: line - flushed - rows.length, progress: 0 }
    rows = []
    flushed = line
    bytes = 0
    if (!batches.push(batch)) flow.pause()
  }
  return {
    add: (values) => {
      const texts = values.map(cellOf)
      const identity = Buffer.from(JSON.stringify(texts))
      line++
      bytes += identity.length
      if (!skip?.(identity, line)) rows.push({ line, cells: finish(texts), identity })
      if (line - flushed >= mostRows || bytes >= BATCH_BYTES) flush()
    },
    end: (error) => {
      if (error) return void batches.destroy(error)
      flush()
      batches.push(null)
      flow.resume()
    },
    batches: batches[Symbol.asyncIterator]() as AsyncIterator<RowBatch>
  }
}
