/**
 * A Record's Links of one Relation are kept as one more value of that Record: a key, or a set of keys.
 * So they get history, origins, branches and merges from the code that gives them to Attributes.
 */
import * as Either from "effect/Either"
import { quoted, suggestion } from "../text/phrases.js"
import { jsonWriter, type Value } from "../values/encodings.js"
import { readList } from "../values/json.js"
import type { ScalarType, ValueType } from "../values/types.js"
import type { AttributeDefinition, SchemaDocument } from "./document.js"
import { NotFound } from "./lookup.js"
import { type Attribute, type Domain, type Kind, type Link } from "./model.js"
import { resolveType } from "./references.js"

const elementType = ({ keyType }: Link): ScalarType =>
  keyType.name === "tuple" ? { name: "string" } : (keyType as ScalarType)

export const storedType = (link: Link): ValueType =>
  link.isSet ? { name: "array", of: elementType(link) } : link.keyType

/** The definitions that a Kind's Relations add to it, under names that no Attribute can have. */
export const linkDefinitions = (
  document: SchemaDocument,
  kind: string
): Record<string, AttributeDefinition & { readonly link: Link }> =>
  Object.fromEntries(
    Object.entries(document.relations)
      .filter(([, { from_kind }]) => from_kind === kind)
      .map(([relation, { cardinality, id, to_kind }]) => {
        const type = { name: "ref", kind: to_kind } as const
        const link = {
          relation,
          toKind: to_kind,
          keyType: resolveType(document, type)!,
          isSet: cardinality.endsWith("many")
        }
        const target = document.kinds[to_kind]!
        const sensitivity = target.primary_key.flatMap((part) => target.attributes[part]!.sensitivity)
        const options = {
          required: false,
          unique: cardinality.startsWith("one"),
          indexed: true,
          valid_time: false,
          vault: false,
          cues: [],
          sensitivity
        }
        return [`link:${relation}`, { id: id && `link:${id}`, type, ...options, link }]
      })
  )

export const targetsIn = (link: Link, value: Value): Array<string> =>
  value === null ? [] : link.isSet ? (readList(value) as Array<string>) : [value]

/** For a Relation to one Record, the last target is the one that stays. */
export const linkValue = (link: Link, targets: ReadonlyArray<string>): Value =>
  targets.length === 0
    ? null
    : link.isSet
      ? `[${[...new Set(targets)]
          .sort()
          .map(jsonWriter(elementType(link)))
          .join(",")}]`
      : targets.at(-1)!

/** Ours, with what their side added and without what it removed. */
export const mergeLinkSets = (link: Link, base: Value, ours: Value, theirs: Value): Value => {
  const [before, after] = [new Set(targetsIn(link, base)), new Set(targetsIn(link, theirs))]
  const kept = targetsIn(link, ours).filter((target) => after.has(target) || !before.has(target))
  return linkValue(link, [...kept, ...[...after].filter((target) => !before.has(target))])
}

export interface Relation {
  readonly name: string
  readonly link: Link
  readonly attribute: Attribute
  readonly from: Kind
  readonly to: Kind
}

export const relationsOf = ({ model: { kinds } }: Domain): Array<Relation> =>
  kinds.flatMap((from) =>
    from.attributes.flatMap((attribute) => {
      const { link } = attribute
      return link === undefined
        ? []
        : [{ name: link.relation, link, attribute, from, to: kinds.find(({ name }) => name === link.toKind)! }]
    })
  )

export const findRelation = (domain: Domain, name: string): Either.Either<Relation, NotFound> => {
  const relations = relationsOf(domain)
  return Either.fromNullable(
    relations.find((relation) => relation.name === name),
    () =>
      new NotFound({
        message: `The Domain ${domain.name} has no Relation ${quoted(name)}. ${suggestion(
          name,
          relations.map((relation) => relation.name)
        )}`
      })
  )
}
