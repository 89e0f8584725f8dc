import type { Change, Diff, Page } from "../../../services/CommitPipeline.js"
import type { Proposal } from "../../../services/Proposals.js"
import type { ShownConflict, Standing } from "../../../services/Reviews.js"
import { labelOf } from "../../../src/history/typedKey.js"
import { counted } from "../../../src/text/phrases.js"
import type { Value } from "../../../src/values/encodings.js"
import { type Lens, recordThrough } from "../../../src/vault/values.js"
import { jsonValue } from "../json.js"
import { cellText } from "../table.js"
import { describeCounts } from "./edited.js"
import { jsonThrough, whence } from "./record.js"

const MARKS = { added: "+", changed: "~", removed: "-" }

const detailsOf = ({ after, before, kind, scope }: Change) => ({
  change: after === undefined ? ("removed" as const) : before === undefined ? ("added" as const) : ("changed" as const),
  kind: kind.name,
  key: labelOf(kind, (after ?? before)!),
  values: scope
    .map((position) => ({
      attribute: kind.attributes[position]!,
      from: before?.[position] ?? null,
      to: after?.[position] ?? null
    }))
    .filter(({ from, to }) => from !== to)
})

const shown = (value: Value, absent = "(none)"): string => cellText(value ?? absent)

export const morePages = (total: number, noun: string, { limit, offset }: Page): Array<string> =>
  total > offset + limit ? [`${counted(total - offset - limit, `more ${noun}`)}: add --page ${offset / limit + 2}`] : []

export const diffLines = (diff: Diff, page: Page, lens: Lens): Array<string> => [
  ...diff.page
    .map(detailsOf)
    .flatMap(({ change, key, kind, values }) => [
      `${MARKS[change]} ${kind} ${cellText(key)}`,
      ...(change === "removed" ? [] : values).map(
        ({ attribute, from, to }) =>
          `    ${attribute.name}: ${change === "added" ? "" : `${shown(lens.value(attribute, from))} → `}${shown(lens.value(attribute, to))}`
      )
    ]),
  ...morePages(diff.added + diff.changed + diff.removed, "change", page)
]

export const diffJson = ({ page, ...counts }: Diff, lens: Lens): object => ({
  ...counts,
  changes: page.map(detailsOf).map(({ values, ...record }) => ({
    ...record,
    values: values.map(({ attribute, from, to }) => ({
      attribute: attribute.name,
      from: jsonThrough(lens, attribute, from),
      to: jsonThrough(lens, attribute, to)
    }))
  }))
})

const conflictThrough = (lens: Lens, conflict: ShownConflict): ShownConflict => {
  const { attribute, base, kind, ours, theirs, value } = conflict
  const see = (text: Value) => (attribute ? lens.value(attribute, text) : recordThrough(lens, kind, text))
  return { ...conflict, base: see(base), ours: see(ours), theirs: see(theirs), value: see(value) }
}

export const conflictLines = (conflict: ShownConflict, lens: Lens): Array<string> => {
  const { attribute, base, kind, label, number, ours, oursFrom, resolver, take, theirs, type, value } = conflictThrough(
    lens,
    conflict
  )
  const absent = attribute === undefined ? "(deleted)" : "(none)"
  return [
    `Conflict ${number} (${type}): ${kind.name} ${cellText(label)}${attribute === undefined ? "" : `, ${attribute.name}`}`,
    `    base:   ${shown(base)}`,
    `    ours:   ${shown(ours, absent)}${oursFrom === undefined ? "" : `  (${oursFrom.actor}, ${whence(oursFrom)}, Revision ${oursFrom.revision})`}`,
    `    theirs: ${shown(theirs, absent)}`,
    ...(take === null ? [] : [`    resolved by ${resolver}: ${take === "value" ? shown(value) : take}`])
  ]
}

export const conflictJson = (conflict: ShownConflict, lens: Lens): object => {
  const { attribute, base, kind, label, number, ours, oursFrom, resolver, take, theirs, type, value } = conflictThrough(
    lens,
    conflict
  )
  const typed = (text: Value) => jsonValue(attribute ? lens.type(attribute) : { name: "json" }, text)
  return {
    number,
    type,
    kind: kind.name,
    key: label,
    attribute: attribute?.name ?? null,
    base: typed(base),
    ours: typed(ours),
    theirs: typed(theirs),
    ours_origin: oursFrom ?? null,
    resolution: take === null ? null : { take, value: typed(value), by: resolver }
  }
}

export const proposalJson = ({ branch, source, ...proposal }: Proposal): object => ({
  ...proposal,
  source: source?.name ?? null,
  branch: branch?.name ?? null
})

export const standingJson = ({ approvers, unmet }: Standing): object => ({
  approvals: approvers,
  blocking_rules: unmet.map(({ rule }) => rule)
})

export const standingLine = ({ approvers, unmet }: Standing): string =>
  `Approved by ${approvers.join(", ") || "nobody"}.${unmet.length === 0 ? "" : ` It needs ${unmet.map(({ needs }) => needs).join(", and ")}; merging counts as one.`}`

export const countsLine = (diff: Diff, openConflicts: number): string =>
  `${describeCounts(diff)}; ${counted(openConflicts, "open Conflict")}`
