import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import { pipeline } from "node:stream"
import { createGunzip } from "node:zlib"
import { type ReadError, SourceUnreadable } from "../../services/SourceReader.js"
import { grouped } from "../../src/text/phrases.js"
import { bytesBetween, generated, PIECE_BYTES, undecoded } from "./fileContent.js"
import type { FileRules, GuardedFile, Piece } from "./guardedFile.js"

const LAST: Piece = { bytes: new Uint8Array(), isLast: true, progress: 1 }

export const startsAsGzip = (file: GuardedFile): Effect.Effect<boolean, ReadError> =>
  Effect.map(file.read(0, 2), (start) => start.toString("hex") === "1f8b")

/** The last piece is given only once the checksum at the file's end has held. */
export const gunzipped = (
  file: GuardedFile,
  label: string,
  { maxBytes, section }: FileRules
): Stream.Stream<Piece, ReadError> => {
  async function* pieces(): AsyncGenerator<Piece> {
    const gunzip = createGunzip({ chunkSize: PIECE_BYTES })
    let size = 0
    // An error on either side is thrown by the loop.
    for await (const bytes of pipeline(bytesBetween(file, 0, file.size), gunzip, () => {}) as AsyncIterable<Buffer>) {
      if ((size += bytes.length) > maxBytes) {
        throw new SourceUnreadable({
          message: `${label} unpacks to more than ${grouped(maxBytes)} bytes. Raise ${section}.max_bytes.`
        })
      }
      yield { bytes, isLast: false, progress: gunzip.bytesWritten / file.size }
    }
  }
  return Stream.concat(generated(file, pieces, undecoded(file, label, "gzip")), Stream.succeed(LAST))
}
