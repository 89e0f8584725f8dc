import * as Args from "@effect/cli/Args"
import * as Command from "@effect/cli/Command"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Option from "effect/Option"
import { Catalog } from "../../../services/Catalog.js"
import { Health } from "../../../services/Health.js"
import { JobQueue } from "../../../services/JobQueue.js"
import { Webhooks } from "../../../services/Webhooks.js"
import { listed } from "../../../src/text/phrases.js"
import { needsAttention } from "../../../src/worker/health.js"
import { EventsLive } from "../../layers.js"
import { ExistingStore } from "../environment.js"
import { Reported } from "../failure.js"
import { printJson } from "../json.js"
import { domain, json } from "../options.js"
import { print } from "../output.js"
import { statusLines } from "../views/status.js"

export const status = Command.make("status", { domain: Args.optional(domain), json }, ({ domain, json }) =>
  Effect.gen(function* () {
    const [catalog, queue] = [yield* Catalog, yield* JobQueue]
    const chosen = Option.isSome(domain) ? [yield* catalog.domain(domain.value)] : yield* catalog.current
    const domains = yield* Effect.forEach(chosen, (yield* Health).status)
    const [workers, jobs] = [yield* queue.workers, yield* queue.counts(Option.getOrUndefined(domain))]
    const webhooks = yield* (yield* Webhooks).list
    const troubled = domains.flatMap(({ sources }) => sources.filter(needsAttention))
    yield* json
      ? printJson({ ok: troubled.length === 0, domains, webhooks, workers, jobs })
      : print(statusLines(domains, webhooks, workers, jobs))
    if (troubled.length > 0) {
      const names = troubled.map(({ health, source }) => `${source} (${health})`)
      return yield* new Reported({ message: `Needs attention: ${listed(names, 10)}.` })
    }
  }).pipe(Effect.provide(Layer.provideMerge(EventsLive, ExistingStore)))
).pipe(Command.withDescription("Print each Source's health, and what waits for review."))
