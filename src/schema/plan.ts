import { formatType } from "../values/types.js"
import {
  type Attribute,
  declaredAttributes,
  isDerived,
  isVault,
  keyAttributes,
  type Kind,
  type Member,
  type Model,
  sameMember
} from "./model.js"

/** One line of what `schema apply` is about to do. */
export interface Step {
  readonly action: "add" | "rename" | "retype" | "change" | "drop" | "close" | "queue"
  /** Such as `Attribute Supplier.city`. */
  readonly subject: string
  readonly detail: string
}

const differ = (before: unknown, after: unknown): boolean => JSON.stringify(before) !== JSON.stringify(after)

const changeOf = (subject: string, before: object, after: object, ignored?: string): Array<Step> => {
  const [from, to] = [new Map(Object.entries(before)), new Map(Object.entries(after))]
  const keys = [...new Set([...to.keys(), ...from.keys()])].filter(
    (key) => key !== ignored && differ(from.get(key), to.get(key))
  )
  return keys.length === 0 ? [] : [{ action: "change", subject, detail: keys.join(", ") }]
}

const stepsAmong = <M extends Member<object>>(
  label: string,
  before: ReadonlyArray<M>,
  after: ReadonlyArray<M>,
  describe: (member: M) => string,
  within: (earlier: M, member: M) => Array<Step> = () => [],
  /** A key whose change `within` reports. */
  ignored?: string
): Array<Step> => [
  ...after.flatMap((member): Array<Step> => {
    const subject = label + member.name
    const earlier = sameMember(before, member)
    if (earlier === undefined) return [{ action: "add", subject, detail: describe(member) }]
    return [
      ...(earlier.name === member.name ? [] : [{ action: "rename", subject, detail: `was ${earlier.name}` } as const]),
      ...changeOf(subject, earlier.definition, member.definition, ignored),
      ...within(earlier, member)
    ]
  }),
  ...before
    .filter((member) => sameMember(after, member) === undefined)
    .map((member): Step => ({ action: "drop", subject: label + member.name, detail: "" }))
]

const isConverted = (before: Attribute, after: Attribute): boolean =>
  !isDerived(after) && !isVault(before) && !isVault(after)

const attributeSteps = (earlier: Kind, kind: Kind): Array<Step> => {
  const label = `Attribute ${kind.name}.`
  const order = (of: Kind, other: Kind) =>
    of.attributes.filter((one) => sameMember(other.attributes, one)).map(({ number }) => number)
  return [
    ...stepsAmong(
      label,
      declaredAttributes(earlier),
      declaredAttributes(kind),
      ({ definition }) => formatType(definition.type),
      (before, after) =>
        differ(before.definition.type, after.definition.type) ||
        (before.column !== after.column && isConverted(before, after))
          ? [
              {
                action: "retype",
                subject: label + after.name,
                detail: `${formatType(before.definition.type)} to ${formatType(after.definition.type)}`
              }
            ]
          : [],
      "type"
    ),
    ...changeOf(
      `Kind ${kind.name}`,
      { "order of Attributes": order(earlier, kind) },
      { "order of Attributes": order(kind, earlier) }
    )
  ]
}

const relationSteps = (before: Model["relations"], after: Model["relations"]): Array<Step> => {
  const names = Object.keys({ ...before, ...after })
  const members = (relations: Model["relations"]) =>
    Object.entries(relations).map(([name, definition]) => ({ number: names.indexOf(name), name, definition }))
  return stepsAmong(
    "Relation ",
    members(before),
    members(after),
    ({ definition }) => `${definition.from_kind} to ${definition.to_kind}`
  )
}

/** No steps means that the two models say the same. */
export const planSteps = (previous: Model | undefined, next: Model): Array<Step> => {
  const subject = `Domain ${next.domain.id}`
  return [
    ...(previous === undefined
      ? [{ action: "add", subject, detail: "" } as const]
      : changeOf(subject, { ...previous.domain, ...previous.settings }, { ...next.domain, ...next.settings })),
    ...stepsAmong(
      "Kind ",
      previous?.kinds ?? [],
      next.kinds,
      (kind) =>
        `key ${keyAttributes(kind)
          .map(({ name }) => name)
          .join(", ")}`,
      attributeSteps
    ),
    ...relationSteps(previous?.relations ?? {}, next.relations),
    ...stepsAmong(
      "Source ",
      previous?.sources ?? [],
      next.sources,
      ({ definition }) => `${definition.type} into ${definition.target_kind}`
    )
  ]
}
