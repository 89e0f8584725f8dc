import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import type { Scope } from "effect/Scope"
import { renameSync, rmSync, writeFileSync } from "node:fs"
import { LivenessUnwritable } from "../../services/Worker.js"
import { messageOf } from "../../src/text/phrases.js"
import type { Liveness } from "../../src/worker/liveness.js"

type State = Pick<Liveness, "slots" | "running"> & { readonly storeReachedAt: number }

/** Keeps the file fresh until the scope closes, and then removes it. Only the first write can fail the worker. */
export const keepLivenessFile = (
  file: string,
  interval_s: number,
  state: () => State
): Effect.Effect<void, LivenessUnwritable, Scope> =>
  Effect.gen(function* () {
    const write = Effect.flatMap(Clock.currentTimeMillis, (now) => {
      const { storeReachedAt, ...counts } = state()
      const liveness: Liveness = {
        written_at: new Date(now).toISOString(),
        interval_s,
        pid: process.pid,
        ...counts,
        store_reached_at: new Date(storeReachedAt).toISOString()
      }
      return Effect.try({
        // Renamed into place, so that a probe never reads half of it.
        try: () => {
          writeFileSync(`${file}.new`, `${JSON.stringify(liveness)}\n`)
          renameSync(`${file}.new`, file)
        },
        catch: (cause) =>
          new LivenessUnwritable({
            message: `${file} cannot be written: ${messageOf(cause)}. Check scribe.worker.liveness_file.`
          })
      })
    })
    yield* Effect.acquireRelease(write, () => Effect.ignore(Effect.try(() => rmSync(file))))
    yield* write.pipe(
      Effect.catchAll(({ message }) => Effect.logWarning(message)),
      Effect.delay(interval_s * 1000),
      Effect.forever,
      Effect.forkScoped
    )
  })
