import * as Effect from "effect/Effect"
import { type FileMetaData, parquetMetadata, parquetSchema } from "hyparquet"
import { Settings } from "../../services/Settings.js"
import { SourceUnreadable } from "../../services/SourceReader.js"
import { placeColumns } from "../../src/csv/columns.js"
import { FileFault } from "../../src/files/FileFault.js"
import { cellMaker, type Field, fieldsOf, leafPaths, leavesOf, typeOf } from "../../src/parquet/fields.js"
import type { RowBatch, Skip, SourceRow } from "../../src/sync/rows.js"
import { counted, grouped } from "../../src/text/phrases.js"
import { bytesAt, contentDigest, generated, undecoded } from "./fileContent.js"
import { openSeekableFile } from "./fileSource.js"
import type { GuardedFile } from "./guardedFile.js"
import { leafReader, MAX_PAGE_BYTES } from "./parquetPages.js"
import type { Reader } from "./Reader.js"

/** Wide rows come in fewer than `batch_rows`. */
const BATCH_BYTES = 512 * 1024
const BYTES_AROUND_A_CELL = 32
/** The footer's length, and the format's mark. */
const TAIL_BYTES = 8

const metadataOf = async (file: GuardedFile): Promise<FileMetaData> => {
  const tail = await bytesAt(file, Math.max(0, file.size - TAIL_BYTES), TAIL_BYTES)
  const mark = tail.toString("latin1", 4)
  if (mark === "PARE") throw new FileFault("The file is encrypted. Export it without encryption.")
  if (mark !== "PAR1") throw new Error("it has no footer")
  const length = Math.min(file.size, tail.readUInt32LE() + TAIL_BYTES)
  if (length > MAX_PAGE_BYTES) {
    throw new FileFault(`The footer is larger than ${grouped(MAX_PAGE_BYTES)} bytes. Write fewer row groups.`)
  }
  return parquetMetadata(await bytesAt(file, file.size - length, length), { geoparquet: false })
}

const batchOf = (columns: ReadonlyArray<ReadonlyArray<string>>, first: number, count: number, skip?: Skip) => {
  const rows: Array<SourceRow> = []
  for (let row = 0; row < count; row++) {
    const cells = columns.map((column) => column[row]!)
    const identity = Buffer.from(JSON.stringify(cells))
    if (!skip?.(identity, first + row)) rows.push({ line: first + row, cells, identity })
  }
  return { rows, errors: [], skipped: count - rows.length }
}

export const open: Reader = (request) =>
  Effect.gen(function* () {
    const { batch_rows } = (yield* Settings).scribe.sources.parquet
    const { file, label, name } = yield* openSeekableFile(request)
    const failure = undecoded(file, label, "Parquet")
    const { metadata, root } = yield* Effect.tryPromise({
      try: () => metadataOf(file).then((metadata) => ({ metadata, root: parquetSchema(metadata) })),
      catch: (cause) => cause
    }).pipe(Effect.catchAll(failure))

    const fields = fieldsOf(root, request.source.flatten_separator)
    const nameOf = ({ name }: Field) => name
    const wanted = request.columns ?? fields.filter(({ isFlattened }) => !isFlattened).map(nameOf)
    const places = placeColumns(fields.map(nameOf), wanted, "file")
    if (typeof places === "string") return yield* new SourceUnreadable({ message: `${label}: ${places}` })
    const read = places.map((place) => fields[place]!)
    const nodes = new Set(read.map(({ path }) => path.at(-1)))
    const unread = fields.filter(({ isFlattened, path }) => !isFlattened && !path.some((node) => nodes.has(node)))
    const chunkNumbers = new Map(leafPaths([root]).map((path, number) => [path.at(-1), number]))
    const total = Number(metadata.num_rows)

    async function* batches(skip: Skip | undefined): AsyncGenerator<RowBatch> {
      const plans = read.map((field) => ({ leaves: leavesOf(field), cellsOf: cellMaker(field) }))
      let done = 0
      for (const group of metadata.row_groups) {
        const groupRows = Number(group.num_rows)
        let rowBytes = 0
        const readers = plans.map(({ cellsOf, leaves }) => {
          const takers = leaves.map((leaf) => {
            const chunk = group.columns[chunkNumbers.get(leaf.path.at(-1))!]!.meta_data!
            rowBytes +=
              (Number(chunk.total_uncompressed_size) + Number(chunk.num_values) * BYTES_AROUND_A_CELL) / groupRows
            return leafReader(file, chunk, leaf)
          })
          return async (count: number) => cellsOf(await Promise.all(takers.map((take) => take(count))), count)
        })
        for (const end = done + groupRows; done < end;) {
          const count = Math.min(end - done, batch_rows, Math.ceil(BATCH_BYTES / Math.max(1, rowBytes)))
          const batch = batchOf(await Promise.all(readers.map((next) => next(count))), done + 1, count, skip)
          done += count
          yield { ...batch, progress: done / total }
        }
      }
      if (done < total) throw new Error("it has fewer rows than its footer says")
    }

    return {
      name,
      // The wanted ones come first, so that a row needs no cell for the others.
      columns: [...read, ...unread].map(nameOf),
      positions: new Map(wanted.map((column, position) => [column, position])),
      types: new Map(
        [...read, ...unread].flatMap((field) => {
          const type = typeOf(field)
          return type === undefined ? [] : [[field.name, type] as const]
        })
      ),
      layout: JSON.stringify(wanted),
      description: `Parquet, ${counted(total, "row")} in ${counted(metadata.row_groups.length, "row group")}`,
      size: file.size,
      fingerprint: contentDigest(file),
      rows: (skip) => generated(file, () => batches(skip), failure)
    }
  })
