import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import { Settings } from "../../services/Settings.js"
import type { ReadError } from "../../services/SourceReader.js"
import { CsvFault } from "../../src/csv/CsvFault.js"
import { findHeader, HEAD_BYTES } from "../../src/csv/header.js"
import { rowSplitter, wantsEveryColumn } from "../../src/csv/rows.js"
import { brokenFile, chooseEncoding, contentDigest, type Piece, utf8Pieces } from "./fileContent.js"
import { openSourceFile } from "./fileSource.js"
import type { Reader } from "./Reader.js"

const headOf = (pieces: Stream.Stream<Piece, ReadError>) =>
  Stream.runFoldWhile(
    pieces,
    { bytes: Buffer.alloc(0), isWhole: false },
    ({ bytes }) => bytes.length < HEAD_BYTES,
    (head, piece) => ({
      bytes: Buffer.concat([head.bytes, piece.bytes]),
      isWhole: piece.isLast
    })
  )

export const open: Reader = (request) =>
  Effect.gen(function* () {
    const { columns, sensitive = false, source } = request
    const { encodings, max_row_bytes } = (yield* Settings).scribe.sources.csv
    const { file, label, name } = yield* openSourceFile(request)
    const orFail = <A>(result: A | CsvFault): Effect.Effect<A, ReadError> =>
      result instanceof CsvFault
        ? brokenFile(file, `${[label, result.line].filter(Boolean).join(":")}: ${result.message}`)
        : Effect.succeed(result)

    const encoding = yield* chooseEncoding(file, label, source.encoding === undefined ? encodings : [source.encoding])
    const pieces = utf8Pieces(file, label, encoding)
    const head = yield* headOf(pieces)
    const header = yield* orFail(
      findHeader(head.bytes, head.isWhole, {
        delimiter: source.delimiter,
        trim: !source.exact_text,
        wanted: columns,
        sensitive
      })
    )
    const { dialect, line, positions } = header
    return {
      name,
      columns: header.columns,
      positions: new Map((columns ?? header.columns).map((column, index) => [column, positions[index]!])),
      layout: JSON.stringify([source.totals_rows, wantsEveryColumn(header) && [dialect, positions]]),
      description: `${encoding}, separated by ${dialect.delimiter === "\t" ? "tabs" : `"${dialect.delimiter}"`}, header on line ${line}`,
      size: file.size,
      fingerprint: Effect.map(contentDigest(file), (digest) => `${encoding} ${digest}`),
      rows: (skip) =>
        Stream.suspend(() => {
          const split = rowSplitter({ header, maxRowBytes: max_row_bytes, totalsRows: source.totals_rows, skip })
          return Stream.mapEffect(pieces, ({ bytes, isLast, progress }) =>
            Effect.map(orFail(split(bytes, isLast)), (batch) => ({ ...batch, progress }))
          )
        })
    }
  })
