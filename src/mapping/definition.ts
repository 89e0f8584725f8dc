import * as Either from "effect/Either"
import * as Schema from "effect/Schema"
import type { Link } from "../schema/model.js"
import { suggestion } from "../text/phrases.js"
import { strptime } from "../values/strptime.js"
import { oneOf, Text, withDefault } from "../yaml/scalars.js"

const Output = Schema.NullOr(Schema.String)

const DateFormat = Schema.String.pipe(Schema.filter((format) => Either.getOrUndefined(Either.flip(strptime(format)))))

const withoutArguments = <Name extends string>(name: Name) =>
  Schema.Struct({
    name: Schema.Literal(name),
    args: Schema.optional(Schema.NullOr(Schema.Record({ key: Schema.String, value: Schema.Unknown })))
  }).pipe(Schema.filter(({ args }) => Object.keys(args ?? {}).length === 0 || `${name} takes no args.`))

const withArguments = <Name extends string, A, I>(name: Name, args: Schema.Schema<A, I>) =>
  Schema.Struct({ name: Schema.Literal(name), args })

const TRANSFORMS = {
  trim: withoutArguments("trim"),
  lower: withoutArguments("lower"),
  upper: withoutArguments("upper"),
  null_if: withArguments(
    "null_if",
    Schema.Struct({ value: Schema.optional(Schema.String), values: Schema.optional(Schema.Array(Schema.String)) }).pipe(
      Schema.filter(({ value, values }) => (value ?? values) !== undefined || "Give value or values.")
    )
  ),
  constant: withArguments("constant", Schema.Struct({ value: Output })),
  concat: withArguments(
    "concat",
    Schema.Struct({ columns: Schema.NonEmptyArray(Text), separator: withDefault(Schema.String, "") })
  ),
  map: withArguments(
    "map",
    Schema.Struct({ values: Schema.Record({ key: Schema.String, value: Output }), default: Schema.optional(Output) })
  ),
  parse_date: withArguments("parse_date", Schema.Struct({ format: DateFormat })),
  cast: withArguments(
    "cast",
    Schema.Struct({ to: oneOf("string", "integer", "decimal", "float", "boolean", "date", "timestamp") })
  )
}

// The name is checked first, so that a misspelt one gets a suggestion and not nine complaints.
const Transform = Schema.Record({ key: Schema.String, value: Schema.Unknown }).pipe(
  Schema.filter(({ name }) =>
    typeof name !== "string"
      ? "A transform needs a name, as in {name: trim}."
      : Object.hasOwn(TRANSFORMS, name) || `There is no transform ${name}. ${suggestion(name, Object.keys(TRANSFORMS))}`
  ),
  Schema.compose(Schema.Union(...Object.values(TRANSFORMS)), { strict: false })
)
/** `link` is not for schemas: it is how a `relation_mapping` is read. */
export type Transform =
  | typeof Transform.Type
  | { readonly name: "link"; readonly args: { readonly columns: ReadonlyArray<string>; readonly link: Link } }

const readingFields = {
  column: Schema.optional(Text),
  transforms: withDefault(Schema.Array(Transform), []),
  expression: Schema.optional(Text)
}

const hasOneStart = ({ column, expression, transforms: [first] }: Reading): true | string =>
  column !== undefined && expression !== undefined
    ? "Give either column or expression."
    : (column ?? expression) !== undefined ||
      first?.name === "constant" ||
      first?.name === "concat" ||
      "Name a column or an expression, or start with a constant or concat transform."

const PeriodEnd = Schema.optional(Schema.Struct(readingFields).pipe(Schema.filter((end) => hasOneStart(end))))

/** How a row gives one value. */
export interface Reading {
  readonly column?: string | undefined
  readonly expression?: string | undefined
  readonly transforms: ReadonlyArray<Transform>
}

export const AttributeMapping = Schema.Struct({ ...readingFields, valid_from: PeriodEnd, valid_to: PeriodEnd }).pipe(
  Schema.filter((mapping) => hasOneStart(mapping))
)
export interface AttributeMapping extends Reading {
  readonly valid_from?: Reading | undefined
  readonly valid_to?: Reading | undefined
}
