import { Readable } from "node:stream"
import { crc32 } from "node:zlib"
import yauzl from "yauzl"
import { FileFault } from "../../src/files/FileFault.js"
import { grouped } from "../../src/text/phrases.js"
import { bytesBetween } from "./fileContent.js"
import type { GuardedFile, Piece } from "./guardedFile.js"

const MAX_ENTRIES = 20_000
/** A sheet of one repeated row packs to about a thirtieth. Deflate's own limit is about a thousandth. */
const MAX_RATIO = 400
const HARMLESS_BYTES = 16 * 1024 * 1024

/** Unpacks one entry. `limit` has the most bytes that it may hold, and the setting that says so. */
export type Unpacker = (
  path: string,
  limit: readonly [bytes: number, setting: string]
) => AsyncGenerator<Omit<Piece, "isLast">>

class GuardedReader extends yauzl.RandomAccessReader {
  constructor(private readonly file: GuardedFile) {
    super()
  }

  override _readStreamForRange(start: number, end: number): Readable {
    return Readable.from(bytesBetween(this.file, start, end), { objectMode: false })
  }
}

export const openArchive = async (file: GuardedFile): Promise<Unpacker> => {
  const zip = await yauzl.fromRandomAccessReaderPromise(new GuardedReader(file), file.size, { autoClose: false })
  if (zip.entryCount > MAX_ENTRIES) {
    throw new FileFault(`It has more than ${grouped(MAX_ENTRIES)} parts. Save the one sheet.`)
  }
  const entries = new Map<string, yauzl.Entry>()
  for await (const entry of zip.eachEntry()) entries.set(entry.fileName.toLowerCase(), entry)

  return async function* (path, [maxBytes, setting]) {
    const entry = entries.get(path.toLowerCase())
    if (entry === undefined) throw new Error("a part of it is missing")
    // yauzl stops at the first byte past the declared size, so that size can be trusted.
    const { compressedSize, uncompressedSize: size } = entry
    if (size > maxBytes) throw new FileFault(`It unpacks to more than ${grouped(maxBytes)} bytes. Raise ${setting}.`)
    if (size > HARMLESS_BYTES && size > compressedSize * MAX_RATIO) {
      throw new FileFault(
        `It unpacks to more than ${MAX_RATIO} times its size, as a zip bomb does. Save it again, or as CSV.`
      )
    }
    let [checksum, done] = [0, 0]
    for await (const bytes of (await zip.openReadStreamPromise(entry)) as AsyncIterable<Buffer>) {
      checksum = crc32(bytes, checksum)
      yield { bytes, progress: (done += bytes.length) / size }
    }
    if (checksum !== entry.crc32) throw new Error("a part of it fails its checksum")
  }
}
