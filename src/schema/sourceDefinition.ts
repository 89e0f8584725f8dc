import * as Schema from "effect/Schema"
import { AttributeMapping } from "../mapping/definition.js"
import { SecretReference } from "../settings/secretReference.js"
import { EncodingName } from "../text/encodings.js"
import { parseDuration } from "../values/durations.js"
import { isTimeZone } from "../values/timeZones.js"
import { CronExpression } from "../worker/cron.js"
import { Flag, Fraction, fromText, oneOf, section, Text, textThat, withDefault } from "../yaml/scalars.js"

const Delimiter = fromText("one punctuation mark other than a quote, or tab", (text) =>
  text === "tab" || text === "\\t" ? "\t" : /^[\0-\x7f]$/.test(text) && /[^\w"\r\n\0]/.test(text) ? text : undefined
)

const TimeZone = textThat("a time zone such as Europe/Berlin", isTimeZone)

const Period = textThat("a duration such as P1D or PT15M", (text) => {
  const duration = parseDuration(text)
  return text.startsWith("P") && typeof duration === "string" && /[1-9]/.test(duration)
})

/** What a file cannot say about itself. */
export const FileFormat = Schema.Struct({
  encoding: Schema.optional(EncodingName),
  delimiter: Schema.optional(Delimiter),
  decimal_separator: Schema.optional(oneOf(".", ",")),
  time_zone: Schema.optional(TimeZone),
  exact_text: withDefault(Flag, false),
  totals_rows: Schema.optional(oneOf("skip", "keep"))
})
export type FileFormat = typeof FileFormat.Type

export const SourceDefinition = Schema.Struct({
  id: Schema.optional(Text),
  description: Schema.optional(Schema.String),
  type: oneOf("csv"),
  path: Schema.optional(Text),
  connection: Schema.optional(SecretReference),
  ...FileFormat.fields,
  target_kind: Text,
  key_mapping: Schema.NonEmptyArray(Text),
  attribute_mapping: section(Schema.Record({ key: Schema.String, value: AttributeMapping })),
  sync_mode: withDefault(oneOf("snapshot"), "snapshot"),
  max_removed_fraction: withDefault(Fraction, 0.2),
  local_edits: withDefault(oneOf("review", "keep", "source_wins"), "review"),
  target_branch_policy: section(
    Schema.Struct({
      branch_template: withDefault(Text, "source/{source}"),
      merge_policy: withDefault(
        oneOf("proposal", "auto_when_clean", "auto_clean_records", "auto_with_authority"),
        "proposal"
      )
    })
  ),
  relation_mapping: withDefault(
    Schema.Array(Schema.Struct({ relation: Text, columns: Schema.NonEmptyArray(Text) })),
    []
  ),
  schedule: Schema.optionalWith(CronExpression, { nullable: true }),
  schedule_time_zone: Schema.optional(TimeZone),
  expect_every: Schema.optionalWith(Period, { nullable: true })
}).pipe(
  Schema.filter(
    ({ connection, path }) => (connection === undefined) !== (path === undefined) || "Give either path or connection."
  )
)
export type SourceDefinition = typeof SourceDefinition.Type
