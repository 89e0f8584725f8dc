/** Writes what `init` found into the text of a schema file and a settings file, and leaves the rest of them as it is. */
import { hasProperty } from "effect/Predicate"
import { Document, isCollection, isMap, isSeq, parseDocument, visit } from "yaml"
import { MAX_NAME_BYTES } from "../schema/rules.js"
import { cutToBytes, snakeCase } from "../text/names.js"
import { formatType } from "../values/types.js"
import { AS_TYPED } from "../yaml/file.js"
import type { ColumnTarget } from "./columnTargets.js"
import type { Allowance, Origin } from "./origins.js"
import type { Profile } from "./profile.js"

export interface Names {
  readonly domain: string
  readonly kind: string
  readonly source: string
  /** Its path starts at the settings file's folder. */
  readonly origin: Origin
}

const PRINTING = { lineWidth: 0, flowCollectionPadding: false }

/** One distinct Attribute name for each column. */
export const attributeNames = (columns: ReadonlyArray<string>, existing: ReadonlyArray<string> = []): Array<string> => {
  const taken = new Set(existing.map(snakeCase))
  return columns.map((column, position) => {
    const words = snakeCase(cutToBytes(snakeCase(column), MAX_NAME_BYTES)).replace(/^\p{M}+_?/u, "")
    const base = /^\d*$/.test(words) ? `column_${words || position + 1}` : words
    let name = cutToBytes(base, MAX_NAME_BYTES)
    for (let count = 2; taken.has(name); count++) name = `${snakeCase(cutToBytes(base, MAX_NAME_BYTES - 6))}_${count}`
    taken.add(name)
    return name
  })
}

/** Printed under YAML's usual rules and read back, so that `007` and `true` get the quotes that other tools need. */
const nodeOf = (value: unknown, flowFromDepth: number): unknown => {
  const document = new Document(value, { compat: "yaml-1.1" })
  visit(document, {
    Collection: (_, node, ancestors) => {
      node.flow = isSeq(node) || ancestors.filter(isCollection).length >= flowFromDepth
    }
  })
  return parseDocument(document.toString(PRINTING), AS_TYPED).contents
}

const setWithin = (document: Document, path: ReadonlyArray<string>, node: unknown): void => {
  if (!isMap(document.contents)) document.contents = document.createNode({})
  for (let depth = 1; depth < path.length; depth++) {
    const parent = document.getIn(path.slice(0, depth))
    if (!isMap(parent) || parent.items.length === 0) document.setIn(path.slice(0, depth), document.createNode({}))
  }
  document.setIn(path, node)
}

export const withKindAndSource = (
  text: string | undefined,
  names: Names,
  format: Profile["format"],
  fields: ReadonlyArray<ColumnTarget>,
  newId: (prefix: string) => string
): string => {
  const keyFields = fields.filter(({ keyPart }) => keyPart >= 0).sort((a, b) => a.keyPart - b.keyPart)
  const attributes = new Map(
    fields
      .filter(({ exists }) => !exists)
      .map(({ attribute, type }) => [attribute, { type: formatType(type), id: newId("attr") }])
  )
  const kind = {
    id: newId("kind"),
    primary_key: keyFields.map(({ attribute }) => attribute),
    title_attribute: fields.find(
      ({ attribute, type }) => type.name === "string" && /(^|_)(name|title)$/.test(attribute)
    )?.attribute,
    attributes
  }
  const source = {
    id: newId("src"),
    ...names.origin,
    ...format,
    target_kind: names.kind,
    key_mapping: keyFields.map(({ name }) => name),
    attribute_mapping: new Map(
      fields
        .filter(({ dateFormat, keyPart }) => keyPart < 0 || dateFormat !== undefined)
        .map(({ attribute, dateFormat, name }) => [
          attribute,
          {
            column: name,
            transforms: dateFormat === undefined ? undefined : [{ name: "parse_date", args: { format: dateFormat } }]
          }
        ])
    ),
    target_branch_policy: { merge_policy: "auto_clean_records" }
  }
  const document = parseDocument(text ?? "", AS_TYPED)
  if (text === undefined) setWithin(document, ["domain"], nodeOf({ id: names.domain }, 0))
  if (!document.hasIn(["kinds", names.kind])) setWithin(document, ["kinds", names.kind], nodeOf(kind, 2))
  else {
    for (const [name, definition] of attributes) {
      setWithin(document, ["kinds", names.kind, "attributes", name], nodeOf(definition, 0))
    }
  }
  setWithin(document, ["sources", names.source], nodeOf(source, 2))
  return document.toString(PRINTING)
}

export const withAllowance = (text: string, { entry, list }: Allowance): string => {
  const path = ["scribe", "sources", ...list]
  const document = parseDocument(text, AS_TYPED)
  const entries = document.getIn(path)
  // A connection that is bound to Domains or an origin stays so.
  const isListed = (other: unknown) => other === entry || (hasProperty(other, "reference") && other.reference === entry)
  if (!isSeq(entries)) setWithin(document, path, nodeOf([entry], 0))
  else if (entries.toJSON().some(isListed)) return text
  else entries.add(nodeOf(entry, 0))
  return document.toString(PRINTING)
}
