import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { Audit } from "../../services/Audit.js"
import { Catalog } from "../../services/Catalog.js"
import { metrics } from "../../src/worker/metrics.js"
import { handler, JobFailed } from "./handler.js"

export const auditVerify = handler(Schema.Struct({}), () =>
  Effect.gen(function* () {
    const domains = yield* Effect.forEach(yield* (yield* Catalog).domains, (yield* Audit).verify)
    for (const { broken, domain } of domains) {
      yield* metrics.verifications({ domain, outcome: broken === null ? "intact" : "broken" })
    }
    const first = domains.find(({ broken }) => broken !== null)
    if (first === undefined) return { result: { ok: true, domains } }
    return yield* new JobFailed({
      message: `The audit chain of ${first.domain} is broken: entry ${first.broken!.entry} ${first.broken!.reason}. Compare it with a backup, from that entry on.`,
      result: { ok: false, domains }
    })
  })
)
