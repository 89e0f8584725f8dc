import * as Schema from "effect/Schema"
import { targetSettings } from "../http/targets.js"
import { EncodingName } from "../text/encodings.js"
import { seconds, Text, wholeNumber, withDefault } from "../yaml/scalars.js"

const MEBIBYTE = 1024 * 1024

const streamed = {
  allowed_roots: withDefault(Schema.Array(Text), []),
  max_bytes: withDefault(wholeNumber(1), 100_000_000_000)
}

export const CsvSettings = Schema.Struct({
  ...streamed,
  ...targetSettings([]),
  timeout_s: withDefault(seconds(), 600),
  encodings: withDefault(Schema.NonEmptyArray(EncodingName), ["utf-8"]),
  max_workbook_text_bytes: withDefault(wholeNumber(1, 2048 * MEBIBYTE), 256 * MEBIBYTE),
  max_row_bytes: withDefault(wholeNumber(1, 256 * MEBIBYTE), 16 * MEBIBYTE)
})

export const JsonFileSettings = Schema.Struct({
  ...streamed,
  max_document_bytes: withDefault(wholeNumber(1, 500 * MEBIBYTE), 256 * MEBIBYTE),
  max_line_bytes: withDefault(wholeNumber(1, 256 * MEBIBYTE), 16 * MEBIBYTE)
})

export const ParquetSettings = Schema.Struct({ ...streamed, batch_rows: withDefault(wholeNumber(1), 5000) })
