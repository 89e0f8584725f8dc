import { snakeCase } from "../text/names.js"
import { suggestion } from "../text/phrases.js"
import { canBeKey } from "../values/keys.js"
import { formatType } from "../values/types.js"
import type { Mistake, Path } from "../yaml/mistakes.js"
import type { KindDefinition, SchemaDocument } from "./document.js"
import { own, resolveType } from "./references.js"
import type { SourceDefinition } from "./sourceDefinition.js"

/** Postgres cuts longer names without a word. */
export const MAX_NAME_BYTES = 63
export const MAX_KIND_NAME_BYTES = MAX_NAME_BYTES - "_history".length
const MAX_ATTRIBUTES = 1000

type Mistakes = Generator<Mistake>

// A leading underscore is kept for Scribe's own columns, and JavaScript reorders keys that are all digits.
const NAME = /^(?!\d+$)[\p{L}\p{N}][\p{L}\p{M}\p{N}_]*$/u
const DOTTED_NAME = /^(?!\d+$)[\p{L}\p{N}][\p{L}\p{M}\p{N}_.-]*$/u

export const isDottedName = (name: string): boolean => DOTTED_NAME.test(name)

function* checkName(path: Path, name: string, pattern: RegExp, maxBytes: number): Mistakes {
  if (!pattern.test(name)) {
    const allowed = pattern === NAME ? "letters, digits and _" : "letters, digits, dots, - and _"
    yield { path, message: `A name has only ${allowed}, starts with a letter or digit, and is not all digits.` }
  } else if (Buffer.byteLength(snakeCase(name)) > maxBytes) {
    yield { path, message: `In snake case this name is longer than ${maxBytes} bytes. Shorten it.` }
  }
}

function* checkKnown(path: Path, name: string | undefined, noun: string, known: object): Mistakes {
  if (name !== undefined && !Object.hasOwn(known, name)) {
    yield { path, message: `There is no ${noun} ${name}. ${suggestion(name, Object.keys(known))}` }
  }
}

function* checkDistinct(noun: string, entries: ReadonlyArray<readonly [Path, string | undefined]>): Mistakes {
  const first = new Map<string, Path>()
  for (const [path, value] of entries) {
    if (value === undefined) continue
    const earlier = first.get(value)
    if (earlier === undefined) first.set(value, path)
    else yield { path, message: `The ${noun} ${value} is taken by ${earlier.join(".")}. Choose another.` }
  }
}

const idsOf = (path: Path, members: Readonly<Record<string, { readonly id?: string | undefined }>>) =>
  Object.entries(members).map(([name, { id }]) => [[...path, name, "id"], id] as const)

function* checkKind(document: SchemaDocument, name: string, kind: KindDefinition): Mistakes {
  const path = ["kinds", name]
  const attributes = Object.entries(kind.attributes)
  yield* checkName(path, name, NAME, MAX_KIND_NAME_BYTES)
  if (attributes.length > MAX_ATTRIBUTES) yield { path, message: `A Kind has at most ${MAX_ATTRIBUTES} Attributes.` }
  yield* checkKnown([...path, "title_attribute"], kind.title_attribute, "Attribute", kind.attributes)
  yield* checkDistinct("id", idsOf([...path, "attributes"], kind.attributes))
  yield* checkDistinct(
    "SQL name",
    attributes.map(([attribute]) => [[...path, "attributes", attribute], snakeCase(attribute)])
  )
  yield* checkDistinct(
    "key part",
    kind.primary_key.map((part, index) => [[...path, "primary_key", index], part])
  )
  for (const [index, part] of kind.primary_key.entries()) {
    yield* checkKnown([...path, "primary_key", index], part, "Attribute", kind.attributes)
  }
  for (const [attribute, { authority, type }] of attributes) {
    const at = [...path, "attributes", attribute]
    yield* checkName(at, attribute, NAME, MAX_NAME_BYTES)
    yield* checkKnown([...at, "authority"], authority, "Source", document.sources)
    const stored = resolveType(document, type)
    if (type.name === "ref" && !Object.hasOwn(document.kinds, type.kind)) {
      yield* checkKnown([...at, "type"], type.kind, "Kind", document.kinds)
    } else if (stored === undefined) {
      yield { path: [...at, "type"], message: "The key that this refers to is not valid, or refers back to itself." }
    } else if (kind.primary_key.includes(attribute) && !canBeKey(stored)) {
      yield {
        path: [...at, "type"],
        message: `A key cannot be of type ${formatType(type)}. Use string, integer, decimal or date.`
      }
    }
  }
}

function* checkSource(document: SchemaDocument, name: string, source: SourceDefinition): Mistakes {
  const path = ["sources", name]
  yield* checkName(path, name, DOTTED_NAME, 200)
  yield* checkKnown([...path, "target_kind"], source.target_kind, "Kind", document.kinds)
  const kind = own(document.kinds, source.target_kind)
  if (kind === undefined) return
  if (source.key_mapping.length !== kind.primary_key.length) {
    const message = `Name one column for each part of the key of ${source.target_kind}: ${kind.primary_key.join(", ")}.`
    yield { path: [...path, "key_mapping"], message }
  }
  for (const [attribute, { column }] of Object.entries(source.attribute_mapping)) {
    const at = [...path, "attribute_mapping", attribute]
    yield* checkKnown(at, attribute, "Attribute", kind.attributes)
    const keyColumn = source.key_mapping[kind.primary_key.indexOf(attribute)]
    if (keyColumn !== undefined && column !== keyColumn) {
      yield {
        path: at,
        message: `key_mapping reads ${attribute} from the column ${keyColumn}. Name that column here too.`
      }
    }
  }
  for (const [attribute, { derivation, required }] of Object.entries(kind.attributes)) {
    if (derivation !== undefined) continue
    if (required && !kind.primary_key.includes(attribute) && !Object.hasOwn(source.attribute_mapping, attribute)) {
      yield { path: [...path, "attribute_mapping"], message: `${attribute} is required, so the Source has to map it.` }
    }
  }
  const mapped = source.relation_mapping.map(
    ({ relation }, index) => [[...path, "relation_mapping", index], relation] as const
  )
  yield* checkDistinct("Relation", mapped)
  for (const [index, [at, name]] of mapped.entries()) {
    yield* checkKnown(at, name, "Relation", document.relations)
    const relation = own(document.relations, name)
    const key = relation && own(document.kinds, relation.to_kind)?.primary_key
    if (relation !== undefined && relation.from_kind !== source.target_kind) {
      yield { path: at, message: `${name} starts at ${relation.from_kind}, not at ${source.target_kind}.` }
    } else if (key !== undefined && key.length !== source.relation_mapping[index]!.columns.length) {
      yield {
        path: at,
        message: `Name one column for each part of the key of ${relation!.to_kind}: ${key.join(", ")}.`
      }
    }
  }
}

function* checkDocument(document: SchemaDocument): Mistakes {
  const { domain, kinds, relations, sources } = document
  yield* checkName(["domain", "id"], domain.id, DOTTED_NAME, MAX_NAME_BYTES)
  if (/^(lorebase|information_schema|pg_.*)$/.test(snakeCase(domain.id))) {
    yield { path: ["domain", "id"], message: "Postgres or Scribe uses a SQL schema of this name. Choose another." }
  }
  yield* checkDistinct("id", [
    ...idsOf(["kinds"], kinds),
    ...idsOf(["relations"], relations),
    ...idsOf(["sources"], sources)
  ])
  yield* checkDistinct("SQL name", [
    ...Object.keys(kinds).flatMap((name) =>
      ["", "_history"].map((end) => [["kinds", name], snakeCase(name) + end] as const)
    ),
    ...Object.keys(relations).map((name) => [["relations", name], snakeCase(name)] as const)
  ])
  for (const [name, kind] of Object.entries(kinds)) yield* checkKind(document, name, kind)
  for (const [name, relation] of Object.entries(relations)) {
    yield* checkName(["relations", name], name, NAME, MAX_NAME_BYTES)
    yield* checkKnown(["relations", name, "from_kind"], relation.from_kind, "Kind", kinds)
    yield* checkKnown(["relations", name, "to_kind"], relation.to_kind, "Kind", kinds)
  }
  for (const [name, source] of Object.entries(sources)) yield* checkSource(document, name, source)
  const labels = Object.entries(sources).flatMap(([name, { id }]) => [name, id ?? name])
  for (const [index, entry] of document.settings.merge_policy.authority.entries()) {
    const source = /^source:(?!\*$)(.+)/.exec(entry)?.[1]
    yield* checkKnown(
      ["settings", "merge_policy", "authority", index],
      source,
      "Source",
      Object.fromEntries(labels.map((label) => [label, label]))
    )
  }
}

/** What is wrong between the parts of a document that has the right shape. */
export const brokenRules = (document: SchemaDocument): Array<Mistake> => Array.from(checkDocument(document))
