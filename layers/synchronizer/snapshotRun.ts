import * as Effect from "effect/Effect"
import * as Fiber from "effect/Fiber"
import { createHash } from "node:crypto"
import { CommitPipeline } from "../../services/CommitPipeline.js"
import { SourceReader } from "../../services/SourceReader.js"
import { Sources } from "../../services/Sources.js"
import { Vault } from "../../services/Vault.js"
import { joinedName } from "../../src/sync/rows.js"
import { conclude, mapping, readRequest, type Running, succeed } from "./running.js"

/** Reads, maps, stages and commits one whole input, and finishes the run if all of that goes well. */
export const runSnapshot = Effect.fnUntraced(function* (running: Running) {
  const { plan, request, run, source, tally } = running
  const [sources, map] = [yield* Sources, yield* mapping(running)]
  const input = yield* (yield* SourceReader).open(readRequest(running))
  const last = yield* sources.lastInput(run.source.id)
  const name = joinedName([input.name])
  tally.watch(name, input, last?.columns ?? [])

  // A plain digest of a short file would confirm a guess at its vault values.
  const cipher = plan.hasVault ? yield* (yield* Vault).cipher : undefined
  // Unless it is needed at once, it is worked out while Postgres gathers the digests.
  const fingerprinting = yield* Effect.forkScoped(
    input.fingerprint === undefined
      ? Effect.succeed(null)
      : Effect.map(input.fingerprint, (content) =>
          createHash("sha256")
            .update(JSON.stringify([cipher?.mac(content) ?? content, plan.fingerprint, source.definition]))
            .digest("hex")
        )
  )
  const mayBeLast = !request.full && typeof last?.fingerprint === "string" && last.size === input.size
  if (mayBeLast && (yield* Fiber.join(fingerprinting)) === last.fingerprint) {
    return yield* succeed(running, { rows_read: last.rows })
  }

  const staged = yield* (yield* CommitPipeline).stage({ ...running, input: { name, layout: input.layout } }, (skip) =>
    map(input, input.rows(skip))
  )
  const fingerprint = run.dryRun ? null : yield* Fiber.join(fingerprinting)
  yield* conclude(running, staged, ({ merge }) =>
    // It may have been incremental before, and may be so again.
    Effect.zipRight(
      sources.saveCursor(run.source.id, null),
      sources.saveInput(run.source.id, {
        columns: input.columns,
        rows: tally.rowsRead,
        size: input.size ?? null,
        fingerprint: (merge === "merged" || merge === "none") && tally.rowsFailed === 0 ? fingerprint : null
      })
    )
  )
}, Effect.scoped)
