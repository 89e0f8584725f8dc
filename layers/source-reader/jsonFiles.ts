import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import { Settings } from "../../services/Settings.js"
import type { ReadError } from "../../services/SourceReader.js"
import { flawIn, recordsIn } from "../../src/json/document.js"
import { fileFault } from "../../src/json/fileFaults.js"
import { lineSplitter } from "../../src/json/lines.js"
import { JsonFault } from "../../src/json/syntax.js"
import type { JsonFileSettings } from "../../src/settings/files.js"
import { grouped } from "../../src/text/phrases.js"
import { brokenFile, contentDigest, type Piece, utf8Pieces } from "./fileContent.js"
import { openSourceFile } from "./fileSource.js"
import { jsonInput, orUnreadable, type Records } from "./jsonInput.js"
import type { Reader } from "./Reader.js"

interface Content {
  readonly pieces: Stream.Stream<Piece, ReadError>
  readonly limits: typeof JsonFileSettings.Type
  readonly path: string | undefined
  readonly orFail: <A>(result: A | JsonFault) => Effect.Effect<A, ReadError>
}

const fileReader =
  (format: string, recordsOf: (content: Content) => Records): Reader =>
  (request) =>
    Effect.gen(function* () {
      const { encoding = "utf-8", records_path: path } = request.source
      const { file, label, name } = yield* openSourceFile(request)
      const records = recordsOf({
        pieces: utf8Pieces(file, label, encoding),
        limits: (yield* Settings).scribe.sources.json_files,
        path,
        orFail: (result) => Effect.catchAll(orUnreadable(label, result), ({ message }) => brokenFile(file, message))
      })
      return {
        ...(yield* jsonInput(request, { name, label, records, description: `${format}, ${encoding}` })),
        size: file.size,
        fingerprint: Effect.map(contentDigest(file), (digest) => `${encoding} ${digest}`)
      }
    })

export const openLines: Reader = fileReader("JSON Lines", ({ limits, orFail, pieces }) =>
  Stream.suspend(() => {
    const split = lineSplitter(limits.max_line_bytes)
    return Stream.mapEffect(pieces, ({ bytes, isLast, progress }) =>
      Effect.map(orFail(split(bytes, isLast)), (texts) => ({ ...texts, progress }))
    )
  })
)

const documentRecords = Effect.fnUntraced(function* ({ limits, orFail, path, pieces }: Content) {
  const tooLarge = new JsonFault(
    `The document is larger than ${grouped(limits.max_document_bytes)} bytes. ` +
      "Raise scribe.sources.json_files.max_document_bytes, or export JSON Lines, which is streamed."
  )
  const parts: Array<Uint8Array> = []
  let size = 0
  yield* Stream.runForEach(pieces, ({ bytes }) => {
    parts.push(bytes)
    return orFail((size += bytes.length) > limits.max_document_bytes ? tooLarge : undefined)
  })
  const bytes = Buffer.concat(parts.splice(0))
  const flaw = flawIn(bytes)
  const batches = yield* orFail(flaw ? fileFault(flaw) : recordsIn(bytes, path))
  return Stream.fromIteratorSucceed(batches, 1)
})

export const openDocument: Reader = fileReader("JSON", (content) => Stream.unwrap(documentRecords(content)))
