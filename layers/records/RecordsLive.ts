import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as Layer from "effect/Layer"
import * as Stream from "effect/Stream"
import { Catalog } from "../../services/Catalog.js"
import { Database } from "../../services/Database.js"
import { type KindQuery, type Lineage, type RecordQuery, Records } from "../../services/Records.js"
import { Revisions } from "../../services/Revisions.js"
import { originsIn, type RecordEvent, timeline, type Version } from "../../src/history/timeline.js"
import { storedKeysFor } from "../../src/history/typedKey.js"
import { findKind, NotFound } from "../../src/schema/lookup.js"
import { type Attribute, sameMember } from "../../src/schema/model.js"
import { locatorOf } from "../../src/sync/rows.js"
import { quoted } from "../../src/text/phrases.js"
import { rowReader, type Value } from "../../src/values/encodings.js"
import { recordsQuery, versionsQuery } from "./queries.js"

const readerOf = (attributes: ReadonlyArray<Attribute>) => rowReader(attributes.map(({ type }) => type))

const versionReader = (columns: ReadonlyArray<Attribute>) => {
  const read = readerOf(columns)
  const number = (text: Value | undefined) => (text === null ? null : Number(text))
  return ([rev, since, until, endedBy, line, ...cells]: Array<Value>): Version => ({
    rev: Number(rev),
    since: Number(since),
    until: number(until),
    endedBy: number(endedBy),
    line: number(line),
    values: new Map(read(cells).map((value, index) => [columns[index]!.column, value]))
  })
}

const noRecord = ({ at, key, kind }: RecordQuery, advice = "Check the key.") =>
  new NotFound({ message: `${kind} has no Record ${quoted(key)}${at === undefined ? "" : ` as of ${at}`}. ${advice}` })

export const RecordsLive: Layer.Layer<Records, never, Database | Catalog | Revisions> = Layer.effect(
  Records,
  Effect.gen(function* () {
    const database = yield* Database
    const catalog = yield* Catalog
    const revisions = yield* Revisions

    /** The Kind as it was at the asked moment, and as it last was: stored keys follow its newest types. */
    const locate = Effect.fnUntraced(function* (query: KindQuery) {
      const domain = yield* catalog.domain(query.domain)
      if (query.at === undefined) {
        const kind = yield* findKind(domain, query.kind)
        return { domain, kind, newest: kind, landing: undefined }
      }
      const landing = yield* revisions.resolve(domain, query.at)
      const versions = yield* catalog.versions(domain)
      const then = { ...domain, model: versions.findLast((version) => version.landing <= landing)!.model }
      const named = yield* Either.orElse(findKind(then, query.kind), () => findKind(domain, query.kind))
      const newest = versions.flatMap(({ model }) => sameMember(model.kinds, named) ?? []).at(-1)!
      return { domain, kind: sameMember(then.model.kinds, named) ?? named, newest, landing }
    })

    const rowsByKey = Effect.fnUntraced(function* (statement: string, keys: ReadonlyArray<string>) {
      for (const key of keys) {
        const { rows } = yield* database.textQuery(statement, [key])
        if (rows.length > 0) return rows
      }
      return []
    })

    const eventsOf = Effect.fnUntraced(function* (query: RecordQuery) {
      const { domain, kind, landing = Infinity, newest } = yield* locate(query)
      const schemas = (yield* catalog.versions(domain)).flatMap(({ landing, model, rev }) => {
        const version = sameMember(model.kinds, kind)
        return version === undefined ? [] : [{ rev, landing, kind: version }]
      })
      const columns = [
        ...new Map(schemas.flatMap(({ kind }) => kind.attributes.map((one) => [one.column, one] as const))).values()
      ]
      const rows = yield* rowsByKey(versionsQuery(domain, kind, columns), yield* storedKeysFor(newest, query.key))
      const events = timeline(rows.map(versionReader(columns)), schemas).filter((event) => event.landing <= landing)
      if (events.length === 0) return yield* noRecord(query)
      const landed = yield* revisions.describe(events.map(({ rev }) => rev))
      const lineageOf = ({ line, rev }: RecordEvent): Lineage => {
        const { actor, inputName, landing, origin, run, source, time } = landed.get(rev)!
        return {
          revision: landing,
          time,
          origin,
          actor,
          source,
          run,
          locator: inputName === null || line === null ? null : locatorOf(inputName, line)
        }
      }
      return { kind, events, lineageOf }
    })

    return Records.of({
      list: (query, use) =>
        Effect.flatMap(locate(query), ({ domain, kind, landing }) => {
          const read = readerOf(kind.attributes)
          const batches = database.cursor(`${recordsQuery(domain, kind, landing, false)} LIMIT ${query.limit ?? "ALL"}`)
          return use(
            kind,
            // The buffer lets Postgres fetch the next batch while this one is printed.
            Stream.map(Stream.buffer(batches, { capacity: 1 }), ({ rows }) => rows.map(read))
          )
        }).pipe(database.snapshot),

      get: Effect.fn("Records.get")(function* (query) {
        const { domain, kind, landing, newest } = yield* locate(query)
        const [row] = yield* rowsByKey(
          recordsQuery(domain, kind, landing, true),
          yield* storedKeysFor(newest, query.key)
        )
        if (row === undefined) {
          return yield* noRecord(query, "Check the key, or see records history for one that was removed.")
        }
        return { kind, values: readerOf(kind.attributes)(row) }
      }, database.snapshot),

      history: Effect.fn("Records.history")(function* (query) {
        const { events, kind, lineageOf } = yield* eventsOf(query)
        // One name for an Attribute throughout, so that a rename does not look like a change.
        const renamed = (attribute: Attribute) => ({
          ...attribute,
          name: sameMember(kind.attributes, attribute)?.name ?? attribute.name
        })
        return events.map((event) => ({
          lineage: lineageOf(event),
          change: event.change,
          changes: event.changes.map((change) => ({ ...change, attribute: renamed(change.attribute) }))
        }))
      }, database.snapshot),

      blame: Effect.fn("Records.blame")(function* (query) {
        const { events, kind, lineageOf } = yield* eventsOf(query)
        const last = events.at(-1)!
        if (last.change === "removed") {
          return yield* noRecord(query, `Revision ${last.landing} removed it. See records history, or use --at.`)
        }
        const origins = originsIn(events)
        const values = new Map(
          events.flatMap(({ changes }) => changes.map(({ attribute, value }) => [attribute.number, value] as const))
        )
        return kind.attributes.map((attribute) => {
          const origin = origins.get(attribute.number)
          return { attribute, value: values.get(attribute.number) ?? null, lineage: origin && lineageOf(origin) }
        })
      }, database.snapshot)
    })
  })
)
