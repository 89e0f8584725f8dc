import { SqlClient } from "@effect/sql/SqlClient"
import * as Context from "effect/Context"
import * as Data from "effect/Data"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Schedule from "effect/Schedule"
import { Audit } from "../../services/Audit.js"
import { Branches } from "../../services/Branches.js"
import { Catalog, SchemaRefused } from "../../services/Catalog.js"
import { Database, sqlStateOf } from "../../services/Database.js"
import { Indexes } from "../../services/Indexes.js"
import { Proposals } from "../../services/Proposals.js"
import { Revisions } from "../../services/Revisions.js"
import { RunJournal } from "../../services/RunJournal.js"
import { Settings } from "../../services/Settings.js"
import { Sources } from "../../services/Sources.js"
import { NotFound } from "../../src/schema/lookup.js"
import { quoted, suggestion } from "../../src/text/phrases.js"
import { applySchema } from "./applying.js"
import { currentDocument, currentDomain, currentDomains, listDomains, listVersions } from "./schemaVersions.js"

const NEEDS = [
  SqlClient,
  Audit,
  Branches,
  Database,
  Indexes,
  Proposals,
  Revisions,
  RunJournal,
  Settings,
  Sources
] as const
type Needs = Context.Tag.Identifier<(typeof NEEDS)[number]>

const LOCK_TIMEOUT_OR_DEADLOCK: ReadonlyArray<unknown> = ["55P03", "40P01"]
const IN_USE =
  "A long query or sync is using the Domain's tables. Apply again once it has ended, or raise database.lock_timeout_s."

class InUse extends Data.TaggedError("InUse") {}

export const CatalogLive: Layer.Layer<Catalog, never, Needs> = Layer.effect(
  Catalog,
  Effect.gen(function* () {
    const context = Context.pick(...NEEDS)(yield* Effect.context<Needs>())
    const [sql, database] = [yield* SqlClient, yield* Database]
    const revisions = yield* Revisions
    const domain = Effect.fn("Catalog.domain")(function* (name: string) {
      const domain = yield* currentDomain(sql, name)
      if (domain !== undefined) return domain
      const known = (yield* listDomains(sql)).map((other) => other.name)
      const hint = known.length === 0 ? "Create one with init or schema apply." : suggestion(name, known)
      return yield* new NotFound({ message: `There is no Domain ${quoted(name)}. ${hint}` })
    })
    return {
      domains: listDomains(sql),
      current: currentDomains(sql),
      domain,
      locked: (name) => domain(name).pipe(Effect.flatMap(revisions.lockDomain), Effect.zipRight(domain(name))),
      document: (domain) => currentDocument(sql, domain),
      versions: (domain) => listVersions(sql, domain),
      apply: (schema, options) =>
        applySchema(schema, options).pipe(
          options.dryRun ? database.rehearsal : database.transaction,
          Effect.mapError((error) =>
            error._tag === "SqlError" && LOCK_TIMEOUT_OR_DEADLOCK.includes(sqlStateOf(error)) ? new InUse() : error
          ),
          // The pause lets through the readers that queued behind this attempt.
          Effect.retry({ while: (error) => error._tag === "InUse", times: 2, schedule: Schedule.spaced("500 millis") }),
          Effect.catchTag("InUse", () => new SchemaRefused({ reasons: [IN_USE] })),
          Effect.provide(context),
          Effect.withSpan("Catalog.apply")
        )
    }
  })
)
