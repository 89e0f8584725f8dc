/** The worker, on whichever Layers it is given. */
import * as Effect from "effect/Effect"
import * as Number from "effect/Number"
import * as Record from "effect/Record"
import { Catalog } from "../services/Catalog.js"
import { firstOf } from "../services/firstOf.js"
import { Health } from "../services/Health.js"
import { JobQueue } from "../services/JobQueue.js"
import { Scheduler } from "../services/Scheduler.js"
import { Settings } from "../services/Settings.js"
import { Webhooks } from "../services/Webhooks.js"
import { type Endings, Worker } from "../services/Worker.js"
import { type Labels, metrics } from "../src/worker/metrics.js"

/** Every worker measures these, not only the leader: a gauge keeps its last value, and a former leader's would go stale. */
const gauges = Effect.gen(function* () {
  const [catalog, health] = [yield* Catalog, yield* Health]
  let known = new Map<string, Labels>()
  return Effect.gen(function* () {
    const current = new Map<string, Labels>()
    for (const { domain, proposals, sources } of yield* Effect.forEach(yield* catalog.current, health.status)) {
      yield* metrics.proposalAge({ domain, unit: "s" }, proposals.at(-1)?.age_s ?? 0)
      for (const { lag_s, source } of sources) {
        const labels = { domain, source, unit: "s" }
        current.set(JSON.stringify(labels), labels)
        yield* metrics.sourceLag(labels, lag_s)
      }
    }
    // A series cannot be removed, and that of a dropped Source must not keep an alert firing.
    for (const [key, labels] of known) if (!current.has(key)) yield* metrics.sourceLag(labels, 0)
    known = current
  }).pipe(Effect.withTracerEnabled(false), Effect.ignore)
})

/** Works and schedules until it is interrupted. */
export const work = Effect.gen(function* () {
  const { export_interval_s, otlp_endpoint } = (yield* Settings).telemetry
  if (otlp_endpoint !== undefined) {
    yield* Effect.forkScoped(Effect.forever(Effect.zipRight(yield* gauges, Effect.sleep(export_interval_s * 1000))))
  }
  // Side by side, so that a worker which is stopping hands the lead over at once, and not after its grace.
  return yield* firstOf((yield* Worker).run, (yield* Scheduler).run)
}).pipe(Effect.scoped)

export const jobsIn = (endings: Endings): number => Number.sumAll(Object.values(endings))

export const workOnce = Effect.fnUntraced(function* (limit: number = Infinity) {
  const worker = yield* Worker
  yield* (yield* Scheduler).runOnce
  let endings = yield* worker.runDue(limit)
  // What those jobs announced must not wait for the next call, which may be a day away.
  const isWaiting = (yield* (yield* Webhooks).list).some(({ pending, state }) => pending > 0 && state === "active")
  if (isWaiting && jobsIn(endings) < limit) {
    yield* (yield* JobQueue).enqueue({ type: "webhook_delivery", payload: {} })
    endings = Record.union(endings, yield* worker.runDue(limit - jobsIn(endings)), Number.sum)
  }
  if ((yield* Settings).telemetry.otlp_endpoint !== undefined) yield* yield* gauges
  return endings
})
