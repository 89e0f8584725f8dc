import { SqlClient } from "@effect/sql/SqlClient"
import * as Effect from "effect/Effect"
import { Audit } from "../../services/Audit.js"
import { Branches } from "../../services/Branches.js"
import { type Applied, type ApplyOptions, SchemaRefused } from "../../services/Catalog.js"
import { Revisions } from "../../services/Revisions.js"
import { Settings } from "../../services/Settings.js"
import type { CheckedSchema } from "../../src/schema/check.js"
import { evolve } from "../../src/schema/evolve.js"
import type { Domain, DomainRef } from "../../src/schema/model.js"
import { planSteps } from "../../src/schema/plan.js"
import { snakeCase } from "../../src/text/names.js"
import { reshapeTables } from "./reshaping.js"
import { addVersion, currentDomain, rewordVersion } from "./schemaVersions.js"
import { updateSources } from "./sourceUpdates.js"
import { updateViews } from "./views.js"

/** Takes the Domain's lock, and creates the Domain if it is new. */
const claimDomain = Effect.fnUntraced(function* (name: string) {
  const [sql, revisions] = [yield* SqlClient, yield* Revisions]
  const find = sql<DomainRef>`SELECT id, name FROM lorebase.domains WHERE sql_schema = ${snakeCase(name)}`
  if ((yield* find).length === 0) {
    const [created] = yield* sql<DomainRef>`
      INSERT INTO lorebase.domains (name, sql_schema) VALUES (${name}, ${snakeCase(name)}) ON CONFLICT DO NOTHING RETURNING id, name`
    if (created !== undefined) {
      return { identity: { ...created, mainBranch: yield* (yield* Branches).createMain(created) }, previous: undefined }
    }
  }
  const existing = (yield* find)[0]!
  if (existing.name !== name) {
    return yield* new SchemaRefused({
      reasons: [`The Domain ${existing.name} has the SQL schema ${snakeCase(name)} already. Choose another id.`]
    })
  }
  yield* revisions.lockDomain(existing)
  const previous = (yield* currentDomain(sql, name))!
  return { identity: previous, previous }
})

/** Call it in a transaction of its own. A dry run's caller rolls that back. */
export const applySchema = Effect.fnUntraced(function* (
  { document, text }: CheckedSchema,
  { actor, allowDataLoss, dryRun }: ApplyOptions
) {
  const [sql, revisions] = [yield* SqlClient, yield* Revisions]
  const { identity, previous } = yield* claimDomain(document.domain.id)
  const next: Domain = { ...identity, model: evolve(previous?.model, document) }
  const steps = planSteps(previous?.model, next.model)
  if (steps.length === 0) {
    yield* updateViews(sql, previous, previous!)
    yield* rewordVersion(sql, next, text)
    return { steps, losses: [], revision: null } satisfies Applied
  }

  // Only now, so that waiting for another landing is not mistaken for waiting behind a slow reader.
  yield* sql`SELECT set_config('lock_timeout', ${`${(yield* Settings).database.lock_timeout_s}s`}, true)`
  const { losses, steps: queued } = yield* reshapeTables(previous, next)
  if (losses.length > 0 && !allowDataLoss && !dryRun) {
    return yield* new SchemaRefused({
      reasons: [...losses, "To go on, add --allow-data-loss. records history and --at will still show the values."]
    })
  }
  yield* updateViews(sql, previous, next)
  steps.push(...queued, ...(yield* updateSources(previous, next, actor)))
  if (dryRun) return { steps, losses, revision: null } satisfies Applied

  const rev = yield* revisions.open(next, { origin: "schema_migration", actor })
  // Nothing else can see this Revision before it lands.
  const revision = yield* Effect.catchTag(revisions.land(next, [rev], {}), "RevisionDiscarded", Effect.die)
  yield* addVersion(sql, next, rev, revision, text)
  yield* (yield* Audit).append(next, actor, "schema.apply", {
    revision,
    steps: steps.map(({ action, subject }) => `${action} ${subject}`),
    data_loss: losses.length > 0
  })
  return { steps, losses, revision } satisfies Applied
})
