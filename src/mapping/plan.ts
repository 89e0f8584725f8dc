import { createHash } from "node:crypto"
import { inputsOf } from "../expressions/syntax.js"
import {
  type Attribute,
  isSensitive,
  isVault,
  keyAttributes,
  type Kind,
  type Source,
  writtenType
} from "../schema/model.js"
import { own } from "../schema/references.js"
import { isFileType } from "../schema/sourceTypes.js"
import type { Conventions } from "../values/parsers.js"
import type { AttributeMapping, Reading } from "./definition.js"
import { periodEnds } from "./periods.js"
import { takesJsonText } from "./readings.js"

/** Raise it when the same cells come to mean other values, so that no row is skipped on an old digest. */
const RULES_VERSION = 1

export interface Field {
  readonly attribute: Attribute
  readonly mapping: AttributeMapping
  /** The Attribute is sensitive, or shares a column with one that is. */
  readonly sensitive: boolean
}

/** What a Source reads and writes, before any file is open. */
export interface MappingPlan {
  /** The parts of the key come first. */
  readonly fields: ReadonlyArray<Field>
  readonly keyParts: number
  readonly columns: ReadonlyArray<string>
  /** Those of the columns that are wanted as JSON text too, where the input has that. */
  readonly jsonColumns: ReadonlyArray<string>
  readonly hasExpressions: boolean
  readonly hasPeriods: boolean
  readonly hasVault: boolean
  readonly conventions: Conventions
  /** The watermark's column, with the transforms that some Attribute reads it through. */
  readonly watermark: AttributeMapping | undefined
  readonly tombstoneColumn: string | undefined
  readonly isIncremental: boolean
  /** A row of a database or an API has no lasting place by which a person could find it. */
  readonly errorsNameKeys: boolean
  /** Equal for two plans that give the same stored values, and the same errors, from the same cells. */
  readonly fingerprint: string
}

const readingsOf = (mapping: AttributeMapping): Array<Reading> => [mapping, ...periodEnds(mapping)]

export const columnsRead = ({ column, expression, transforms }: Reading): Array<string> => [
  ...(column === undefined ? inputsOf(expression) : [column]),
  ...transforms.flatMap((transform) =>
    transform.name === "concat" || transform.name === "link" ? transform.args.columns : []
  )
]

export const columnsOf = (mapping: AttributeMapping): Array<string> => readingsOf(mapping).flatMap(columnsRead)

const linkMapping = ({ relation_mapping }: Source["definition"], { link }: Attribute): AttributeMapping | undefined => {
  const columns = relation_mapping.find(({ relation }) => relation === link?.relation)?.columns
  return link && columns && { column: columns[0], transforms: [{ name: "link", args: { columns, link } }] }
}

export const planMapping = (kind: Kind, { definition }: Source): MappingPlan => {
  const keys = keyAttributes(kind)
  const mapped = [...keys, ...kind.attributes.filter((attribute) => !keys.includes(attribute))].flatMap(
    (attribute, index) => {
      const keyColumn = definition.key_mapping[index]
      const implied = keyColumn === undefined ? undefined : { column: keyColumn, transforms: [] }
      const mapping = own(definition.attribute_mapping, attribute.name) ?? implied ?? linkMapping(definition, attribute)
      return mapping === undefined ? [] : [{ attribute, mapping }]
    }
  )
  const sensitiveColumns = new Set(
    mapped.flatMap(({ attribute, mapping }) => (isSensitive(attribute) ? columnsOf(mapping) : []))
  )
  const conventions = {
    decimalSeparator: definition.decimal_separator,
    hasNumbers: definition.type !== "csv",
    timeZone: definition.time_zone,
    exactText: definition.exact_text
  }
  const { tombstone_column: tombstoneColumn, watermark_column } = definition
  const isDated = ({ column, transforms }: AttributeMapping) =>
    column === watermark_column && transforms.some(({ name }) => name === "parse_date")
  const watermark =
    watermark_column === undefined
      ? undefined
      : (mapped.map(({ mapping }) => mapping).find(isDated) ?? { column: watermark_column, transforms: [] })
  const rules = mapped.map(({ attribute, mapping }) => [
    attribute.column,
    writtenType(attribute),
    attribute.definition.required,
    attribute.definition.unique,
    mapping
  ])
  const expressions = mapped.flatMap(({ mapping }) => readingsOf(mapping).flatMap(({ expression }) => expression ?? []))
  const asJson = mapped.flatMap(({ attribute, mapping }) =>
    takesJsonText(mapping, writtenType(attribute)) ? [mapping.column!] : []
  )
  const fields = mapped.map((field) => ({
    ...field,
    sensitive: columnsOf(field.mapping).some((column) => sensitiveColumns.has(column))
  }))
  return {
    fields,
    keyParts: keys.length,
    columns: [
      ...new Set([...mapped.flatMap(({ mapping }) => columnsOf(mapping)), watermark_column, tombstoneColumn])
    ].filter((column) => column !== undefined),
    watermark,
    tombstoneColumn,
    isIncremental: definition.sync_mode === "incremental",
    errorsNameKeys: !isFileType(definition.type) && !fields.slice(0, keys.length).some(({ sensitive }) => sensitive),
    jsonColumns: [...new Set([...asJson, ...expressions.flatMap(inputsOf)])],
    hasExpressions: expressions.length > 0,
    hasPeriods: mapped.some(({ mapping }) => periodEnds(mapping).length > 0),
    hasVault: mapped.some(({ attribute }) => isVault(attribute)),
    conventions,
    fingerprint: createHash("sha256")
      .update(JSON.stringify([RULES_VERSION, keys.length, rules, conventions, watermark, tombstoneColumn]))
      .digest("hex")
  }
}
