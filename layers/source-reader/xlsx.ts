import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import { Settings } from "../../services/Settings.js"
import { CsvFault } from "../../src/csv/CsvFault.js"
import { SAMPLE_ROWS } from "../../src/csv/headerSearch.js"
import { FileFault } from "../../src/files/FileFault.js"
import { listed, quoted } from "../../src/text/phrases.js"
import { sheetHandlers, type SheetRow } from "../../src/xlsx/sheet.js"
import { findTable, tableRows } from "../../src/xlsx/table.js"
import { type PartReader, readWorkbook } from "../../src/xlsx/workbook.js"
import { xmlReader } from "../../src/xlsx/xml.js"
import { brokenFile, bytesAt, contentDigest, generated, undecoded } from "./fileContent.js"
import { openSeekableFile } from "./fileSource.js"
import type { Reader } from "./Reader.js"
import { openArchive } from "./zipArchive.js"

/** Both the old binary format and an encrypted workbook start so. */
const COMPOUND_FILE = "d0cf11e0"

export const open: Reader = (request) =>
  Effect.gen(function* () {
    const { columns: wanted, sensitive = false, source } = request
    const { max_bytes, max_row_bytes, max_workbook_text_bytes } = (yield* Settings).scribe.sources.csv
    const { file, label, name } = yield* openSeekableFile(request)
    const failure = undecoded(file, label, "an xlsx workbook")
    const attempt = <A>(run: () => Promise<A>) =>
      Effect.catchAll(Effect.tryPromise({ try: run, catch: (cause) => cause }), failure)

    const unpack = yield* attempt(async () => {
      if ((await bytesAt(file, 0, 4)).toString("hex") !== COMPOUND_FILE) return openArchive(file)
      throw new FileFault("The file is an xls workbook, or has a password. Save it as xlsx, without one.")
    })
    const readPart: PartReader = async (path, handlers) => {
      const write = xmlReader(handlers)
      const limit = [max_workbook_text_bytes, "scribe.sources.csv.max_workbook_text_bytes"] as const
      for await (const { bytes } of unpack(path, limit)) write(bytes)
      write(undefined)
    }
    const { others, sheet, strings, writers } = yield* attempt(() => readWorkbook(readPart, source.sheet))

    async function* sheetRows() {
      const rows: Array<SheetRow> = []
      const write = xmlReader(
        sheetHandlers({ strings, writers, trim: !source.exact_text, maxRowBytes: max_row_bytes }, rows)
      )
      for await (const { bytes, progress } of unpack(sheet.path, [max_bytes, "scribe.sources.csv.max_bytes"])) {
        write(bytes)
        if (rows.length > 0) yield { rows: rows.splice(0), progress }
      }
      write(undefined)
    }
    const batches = generated(file, sheetRows, failure)
    const head = yield* batches.pipe(
      Stream.mapConcat(({ rows }) => rows.filter(({ line }) => line >= (source.header_row ?? 1))),
      Stream.take(SAMPLE_ROWS),
      Stream.runCollect
    )
    const otherSheets = source.sheet === undefined ? listed(others.map(quoted)) : ""
    const table = findTable([...head], { headerRow: source.header_row, wanted, sensitive })
    if (table instanceof CsvFault) {
      const row = table.line === undefined ? "" : `, row ${table.line}`
      const advice = otherSheets && ` To read another sheet, set sheet to one of ${otherSheets}.`
      return yield* brokenFile(file, `${label}, sheet ${quoted(sheet.name)}${row}: ${table.message}${advice}`)
    }
    return {
      name,
      columns: table.columns,
      positions: new Map((wanted ?? table.columns).map((column, index) => [column, table.positions[index]!])),
      layout: JSON.stringify(wanted ?? table.columns),
      description: `sheet ${quoted(sheet.name)}${otherSheets && ` (it also has ${otherSheets})`}, header in row ${table.line}`,
      size: file.size,
      fingerprint: contentDigest(file),
      rows: (skip) =>
        Stream.map(batches, ({ progress, rows }) => ({ ...tableRows(table, rows, source.totals_rows, skip), progress }))
    }
  })
