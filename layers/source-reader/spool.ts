import * as Effect from "effect/Effect"
import type { Scope } from "effect/Scope"
import * as Stream from "effect/Stream"
import { randomUUID } from "node:crypto"
import { open, unlink } from "node:fs/promises"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { type ReadError, SourceUnavailable } from "../../services/SourceReader.js"
import { messageOf } from "../../src/text/phrases.js"
import { type GuardedFile, readingFrom } from "./guardedFile.js"

/** Keeps a stream on disk, to be read again or out of order. The file has no name, so a crash leaves nothing behind. */
export const spooled = (
  content: Stream.Stream<Uint8Array, ReadError>,
  label: string
): Effect.Effect<GuardedFile, ReadError, Scope> =>
  Effect.gen(function* () {
    const attempt = <A>(run: () => Promise<A>) =>
      Effect.tryPromise({
        try: run,
        catch: (cause) =>
          new SourceUnavailable({
            message: `${label} cannot be kept in a temporary file (${messageOf(cause)}). Make room, or set TMPDIR.`
          })
      })
    const path = join(tmpdir(), `lorebase-scribe-${randomUUID()}`)
    const handle = yield* Effect.acquireRelease(
      Effect.tap(
        attempt(() => open(path, "wx+", 0o600)),
        attempt(() => unlink(path))
      ),
      (handle) => Effect.promise(() => handle.close())
    )
    yield* Stream.runForEach(content, (bytes) => attempt(() => handle.appendFile(bytes)))
    const { size } = yield* attempt(() => handle.stat())
    return { size, read: readingFrom(handle, label), verifyUnchanged: Effect.void }
  })
