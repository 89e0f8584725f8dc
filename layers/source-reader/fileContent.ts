import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as Option from "effect/Option"
import * as Stream from "effect/Stream"
import { createHash } from "node:crypto"
import { type ReadError, SourceUnreadable } from "../../services/SourceReader.js"
import { ENCODING_ADVICE } from "../../src/csv/CsvFault.js"
import { FileFault } from "../../src/files/FileFault.js"
import { messageOf } from "../../src/text/phrases.js"
import type { GuardedFile, Piece } from "./guardedFile.js"

export type { Piece }

/** Small enough that a batch of rows dies in the young generation, and that the event loop keeps turning. */
export const PIECE_BYTES = 128 * 1024
const HASHED_PIECE_BYTES = 1024 * 1024
const UTF8_BOM = Buffer.from("\ufeff")

/** The last piece is given only once the file is known not to have changed. */
const piecesOf = (file: GuardedFile, pieceBytes: number): Stream.Stream<Piece, ReadError> =>
  Stream.paginateEffect(0, (position) =>
    Effect.gen(function* () {
      const bytes = yield* file.read(position, Math.min(pieceBytes, file.size - position))
      const next = position + bytes.length
      const isLast = next === file.size || bytes.length === 0
      if (isLast) yield* file.verifyUnchanged
      return [
        { bytes, isLast, progress: isLast ? 1 : next / file.size },
        isLast ? Option.none() : Option.some(next)
      ] as const
    })
  )

const contentOf = (file: GuardedFile): Stream.Stream<Piece, ReadError> => file.unpacked ?? piecesOf(file, PIECE_BYTES)

/** For libraries that take promises. It rejects with a ReadError. */
export const bytesAt = async (file: GuardedFile, position: number, length: number): Promise<Buffer> =>
  Either.getOrThrowWith(await Effect.runPromise(Effect.either(file.read(position, length))), (error) => error)

export async function* bytesBetween(file: GuardedFile, start: number, end: number): AsyncGenerator<Buffer> {
  for (let position = start; position < end; position += PIECE_BYTES) {
    yield await bytesAt(file, position, Math.min(PIECE_BYTES, end - position))
  }
}

/** A file that is being written looks broken in many ways, and the writing is then the cause to report. */
export const brokenFile = (file: GuardedFile, message: string): Effect.Effect<never, ReadError> =>
  Effect.zipRight(file.verifyUnchanged, new SourceUnreadable({ message }))

/** What a format's library threw, as an error of the run. */
export const undecoded =
  (file: GuardedFile, label: string, format: string) =>
  (cause: unknown): Effect.Effect<never, ReadError> =>
    cause instanceof SourceUnreadable
      ? Effect.fail(cause)
      : brokenFile(
          file,
          cause instanceof FileFault
            ? `${label}: ${cause.message}`
            : `${label} is cut off, damaged or not ${format} (${messageOf(cause)}). Export or copy it again.`
        )

/** Runs a generator afresh each time. The stream ends well only if the file has not changed. */
export const generated = <A>(
  file: GuardedFile,
  generate: () => AsyncIterable<A>,
  failure: (cause: unknown) => Effect.Effect<never, ReadError>
): Stream.Stream<A, ReadError> =>
  Stream.suspend(() => Stream.fromAsyncIterable(generate(), (cause) => cause)).pipe(
    Stream.catchAll(failure),
    Stream.concat(Stream.execute(file.verifyUnchanged))
  )

export const contentDigest = (file: GuardedFile): Effect.Effect<string, ReadError> =>
  Effect.suspend(() =>
    Stream.runFold(piecesOf(file, HASHED_PIECE_BYTES), createHash("sha256"), (hash, { bytes }) => hash.update(bytes))
  ).pipe(Effect.map((hash) => hash.digest("hex")))

const undecodable = (label: string, encodings: ReadonlyArray<string>): SourceUnreadable =>
  new SourceUnreadable({ message: `${label}: The file is not ${encodings.join(" or ")} text. ${ENCODING_ADVICE}` })

/** Node's own TextDecoder reads windows-1252 as Latin-1, and loses the euro sign. */
const decoded = (file: GuardedFile, label: string, encoding: string): Stream.Stream<Piece, ReadError> =>
  Stream.unwrap(
    Effect.map(
      Effect.promise(() => import("@exodus/bytes/encoding.js")),
      ({ TextDecoder }) => {
        const decoder = new TextDecoder(encoding, { fatal: true })
        return Stream.mapEffect(contentOf(file), (piece) =>
          Effect.try({
            try: () => ({ ...piece, bytes: Buffer.from(decoder.decode(piece.bytes, { stream: !piece.isLast })) }),
            catch: () => undecodable(label, [encoding])
          })
        )
      }
    )
  )

const decodes = (file: GuardedFile, label: string, encoding: string): Effect.Effect<boolean, ReadError> =>
  Stream.runDrain(decoded(file, label, encoding)).pipe(
    Effect.as(true),
    Effect.catchIf(
      ({ message }) => message.endsWith(ENCODING_ADVICE),
      () => Effect.succeed(false)
    )
  )

/** The first of the encodings that decodes the whole file. */
export const chooseEncoding = (
  file: GuardedFile,
  label: string,
  encodings: ReadonlyArray<string>
): Effect.Effect<string, ReadError> =>
  encodings.length === 1
    ? Effect.succeed(encodings[0]!)
    : Effect.findFirst(encodings, (encoding) => decodes(file, label, encoding)).pipe(
        Effect.flatMap(
          Option.match({ onNone: () => Effect.fail(undecodable(label, encodings)), onSome: Effect.succeed })
        )
      )

/** The file as UTF-8 without a byte-order mark. A file that is UTF-8 already passes as it is, for its reader to validate. */
export const utf8Pieces = (file: GuardedFile, label: string, encoding: string): Stream.Stream<Piece, ReadError> =>
  encoding === "utf-8"
    ? Stream.mapAccum(contentOf(file), true, (isFirst, piece) => [
        false,
        isFirst && UTF8_BOM.equals(piece.bytes.subarray(0, 3)) ? { ...piece, bytes: piece.bytes.subarray(3) } : piece
      ])
    : decoded(file, label, encoding)
