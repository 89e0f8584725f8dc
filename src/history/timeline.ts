/**
 * A value's Lineage is not stored: it follows from the versions of its Record. The value was set by the last version
 * in which it differs from the version before. So a sync writes a changed row once, and nothing for each value.
 */
import type { Attribute, Kind } from "../schema/model.js"
import type { Value } from "../values/encodings.js"

/** A row that `main` showed from the landing `since`, up to but not including `until`. */
export interface Version {
  readonly rev: number
  readonly since: number
  readonly until: number | null
  readonly endedBy: number | null
  readonly line: number | null
  /** By column, for every column that the Kind has had. */
  readonly values: ReadonlyMap<string, Value>
}

/** The Kind as one schema Revision left it. */
export interface KindVersion {
  readonly rev: number
  readonly landing: number
  readonly kind: Kind
}

export interface ValueChange {
  /** As it was defined then. */
  readonly attribute: Attribute
  readonly before: { readonly attribute: Attribute; readonly value: Value } | undefined
  readonly value: Value
}

export interface RecordEvent {
  readonly landing: number
  readonly rev: number
  readonly line: number | null
  /** `migrated`: a schema change converted or dropped values. */
  readonly change: "added" | "changed" | "removed" | "migrated"
  readonly changes: ReadonlyArray<ValueChange>
}

type State = ReadonlyMap<number, { readonly attribute: Attribute; readonly value: Value }>

const changesBetween = (before: State, after: State): Array<ValueChange> =>
  Array.from(new Map([...before, ...after]), ([number, { attribute }]) => ({
    attribute,
    before: before.get(number),
    value: after.get(number)?.value ?? null
  })).filter((change) => change.value !== (change.before?.value ?? null))

/** What happened to one Record, oldest first. `schemas` is oldest first too. */
export const timeline = (versions: ReadonlyArray<Version>, schemas: ReadonlyArray<KindVersion>): Array<RecordEvent> => {
  const starts = new Map(versions.map((version) => [version.since, version]))
  const migrations = new Map(schemas.map((schema) => [schema.landing, schema]))
  const ends = versions.flatMap(({ until }) => (until === null ? [] : [until]))
  const events: Array<RecordEvent> = []
  let version: Version | undefined
  let schema: KindVersion | undefined
  let state: State = new Map()
  for (const landing of [...new Set([...starts.keys(), ...migrations.keys(), ...ends])].sort((a, b) => a - b)) {
    const previous = version
    schema = migrations.get(landing) ?? schema
    version = starts.get(landing) ?? (previous?.until === landing ? undefined : previous)
    const values = version?.values
    const attributes = values === undefined ? [] : (schema?.kind.attributes ?? [])
    const next: State = new Map(
      attributes.map((attribute) => [attribute.number, { attribute, value: values?.get(attribute.column) ?? null }])
    )
    const changes = changesBetween(state, next)
    state = next
    if (changes.length === 0) continue
    if (version === undefined) events.push({ landing, rev: previous!.endedBy!, line: null, change: "removed", changes })
    else if (version === previous) events.push({ landing, rev: schema!.rev, line: null, change: "migrated", changes })
    else events.push({ landing, rev: version.rev, line: version.line, change: previous ? "changed" : "added", changes })
  }
  return events
}

/**
 * The event that set each Attribute, by its number. A conversion to another type keeps the value's origin,
 * and an Attribute that never had a value has none.
 */
export const originsIn = (events: ReadonlyArray<RecordEvent>): Map<number, RecordEvent> => {
  const origins = new Map<number, RecordEvent>()
  for (const event of events) {
    if (event.change === "added") origins.clear()
    for (const { attribute, value } of event.changes) {
      if (event.change !== "migrated" || value === null) origins.set(attribute.number, event)
    }
  }
  return origins
}
