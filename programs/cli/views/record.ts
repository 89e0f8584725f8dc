import type { Blame, HistoryEntry } from "../../../services/Records.js"
import type { Lineage } from "../../../services/Revisions.js"
import type { ValueChange } from "../../../src/history/timeline.js"
import { jsonValue } from "../json.js"
import { cellText, shortTime, table } from "../table.js"

const NO_LINEAGE = { revision: null, time: null, origin: null, actor: null, source: null, run: null, locator: null }

export const whence = ({ locator, origin, run, source }: Lineage): string =>
  source === null ? origin : [source, `run ${run}`, locator].filter(Boolean).join(", ")

const describeChange = ({ attribute, before, value }: ValueChange): string => {
  const shown = (text: string | null | undefined) => cellText(text ?? "(none)")
  return `  ${attribute.name}: ${before === undefined ? "" : `${shown(before.value)} → `}${shown(value)}`
}

export const historyLines = (entries: ReadonlyArray<HistoryEntry>): Array<string> =>
  entries.flatMap(({ change, changes, lineage }) => [
    `Revision ${lineage.revision}  ${shortTime(lineage.time)}  ${change} by ${lineage.actor} (${whence(lineage)})`,
    ...(change === "removed" ? [] : changes.map(describeChange))
  ])

export const historyJson = (entries: ReadonlyArray<HistoryEntry>): unknown =>
  entries.map(({ change, changes, lineage }) => ({
    ...lineage,
    change,
    changes: changes.map(({ attribute, before, value }) => ({
      attribute: attribute.name,
      from: before === undefined ? null : jsonValue(before.attribute.type, before.value),
      to: jsonValue(attribute.type, value)
    }))
  }))

export const blameLines = (values: ReadonlyArray<Blame>): Array<string> =>
  table(
    ["attribute", "value", "revision", "time", "actor", "origin"],
    values.map(({ attribute, lineage, value }) => [
      attribute.name,
      value,
      ...(lineage === undefined ? [] : [lineage.revision, shortTime(lineage.time), lineage.actor, whence(lineage)])
    ])
  )

export const blameJson = (values: ReadonlyArray<Blame>): unknown =>
  values.map(({ attribute, lineage, value }) => ({
    attribute: attribute.name,
    value: jsonValue(attribute.type, value),
    ...(lineage ?? NO_LINEAGE)
  }))
