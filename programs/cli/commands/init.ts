import * as Args from "@effect/cli/Args"
import * as Command from "@effect/cli/Command"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Option from "effect/Option"
import * as Struct from "effect/Struct"
import { relative } from "node:path"
import { OnboardingLive } from "../../../layers/onboarding/OnboardingLive.js"
import { ProfilerLive } from "../../../layers/profiler/ProfilerLive.js"
import { JobQueue } from "../../../services/JobQueue.js"
import { type Onboarded, Onboarding } from "../../../services/Onboarding.js"
import { Profiler } from "../../../services/Profiler.js"
import { isUrl } from "../../../src/infer/origins.js"
import type { Profile } from "../../../src/infer/profile.js"
import { FileFormat } from "../../../src/schema/sourceDefinition.js"
import { FILE_SECTIONS, isSqlType, type SourceType, takesKey } from "../../../src/schema/sourceTypes.js"
import { SecretReference } from "../../../src/settings/secretReference.js"
import { counted } from "../../../src/text/phrases.js"
import { formatType } from "../../../src/values/types.js"
import { oneOf, wholeNumber } from "../../../src/yaml/scalars.js"
import { NewOrExistingStore, processSettings } from "../environment.js"
import { UsageError } from "../failure.js"
import { printJson } from "../json.js"
import { namedInput, readerOf } from "../namedInput.js"
import { actor, argument, assignments, json, optional, optionalText } from "../options.js"
import { print, suggestNext, warn } from "../output.js"
import { progressBar } from "../progressBar.js"
import { table } from "../table.js"

const config = {
  file: Args.optional(argument("FILE", "A CSV, JSON, JSON Lines, Parquet or xlsx file, or a pattern in quotes.")),
  connection: optional(
    "connection",
    "In place of FILE: a reference to its path or URL, or to a database's URL.",
    SecretReference
  ),
  table: optionalText("table", "The database's table."),
  type: optional(
    "type",
    "csv, json, jsonl, parquet or xlsx. By default from the file's name.",
    oneOf(...Struct.keys(FILE_SECTIONS))
  ),
  names: {
    domain: optionalText("domain", "The Domain to add to. By default data."),
    kind: optionalText("kind", "The Kind, new or not. By default the file's name."),
    map: assignments("map", "ATTRIBUTE=COLUMN, for a Kind that exists. It can be repeated."),
    source: optionalText("source", "The name of the new Source. By default the file's.")
  },
  key: optionalText("key", "The key's column, or several as a,b. By default one is looked for."),
  format: {
    encoding: optional(
      "encoding",
      "Such as windows-1252, when the file is not UTF-8.",
      FileFormat.fields.encoding.from
    ),
    delimiter: optional("delimiter", "When it is none of , ; | and tab.", FileFormat.fields.delimiter.from),
    decimal_separator: optional(
      "decimal-separator",
      "When the file's numbers are ambiguous.",
      FileFormat.fields.decimal_separator.from
    ),
    sheet: optionalText("sheet", "A workbook's sheet. By default the first."),
    header_row: optional("header-row", "The number of a workbook's row that names the columns.", wholeNumber(1)),
    records_path: optionalText("records-path", "Where a JSON document has its array of records, such as data.items."),
    flatten_separator: optionalText("flatten-separator", "Makes columns of nested objects, named with this."),
    time_zone: optional("time-zone", "The zone of times without one. By default UTC.", FileFormat.fields.time_zone.from)
  },
  actor,
  json
}

const attributesOf = (targets: Onboarded["targets"] = []) =>
  targets.map(({ attribute, dateFormat, exists, keyPart, name, type }) => ({
    name: attribute,
    type: exists ? "as it is" : formatType(type),
    column: name,
    key: keyPart >= 0,
    date_format: dateFormat
  }))

const describe = (
  file: string,
  profile: Profile,
  { domain, kind, schemaFile, source, targets }: Onboarded
): Array<string> => [
  `${file}: ${counted(profile.rows, "row")}, ${profile.description}${profile.format.decimal_separator === "," ? ", decimal commas" : ""}`,
  `Domain ${domain}, Kind ${kind}, Source ${source}`,
  "",
  ...table(
    ["column", "attribute", "type", ""],
    attributesOf(targets).map(({ column, date_format, key, name, type }) => [
      column,
      name,
      type,
      [key && "key", date_format].filter(Boolean).join(", ")
    ])
  ),
  "",
  ...profile.notes,
  `Wrote ${relative(".", schemaFile)} and applied it.`
]

const misuse = (type: SourceType, options: Record<string, unknown>): string | undefined => {
  const misplaced = Object.keys(options).find(
    (key) => options[key] !== undefined && key !== "time_zone" && !takesKey(type, key)
  )
  if (misplaced !== undefined) return `--${misplaced.replaceAll("_", "-")} does not apply to a ${type} Source.`
  return isSqlType(type) && options.table === undefined ? "Name the database's table with --table." : undefined
}

export const init = Command.make("init", config, ({ actor, connection, format, json, key, names, table, ...given }) =>
  Effect.gen(function* () {
    const path = Option.getOrUndefined(given.file)
    if ((path === undefined) === (connection === undefined)) {
      return yield* new UsageError({ message: "Give either FILE, or --connection with a secret reference." })
    }
    // A URL may hold a credential, which must not get into the schema and its history.
    if (path !== undefined && isUrl(path)) {
      return yield* new UsageError({ message: "Put the URL in a variable, and give --connection secret://env/NAME." })
    }
    const named = yield* namedInput({ path, connection }, given.type)
    const message = misuse(named.source.type, { ...format, table })
    if (message !== undefined) return yield* new UsageError({ message })

    const file = table ?? path ?? connection!
    const origin = { ...named.source, table }
    const profile = yield* Effect.gen(function* () {
      const onProgress = yield* progressBar("checking the key")
      return yield* (yield* Profiler).profile({ source: { ...origin, exact_text: false, ...format }, key, onProgress })
    }).pipe(Effect.scoped, Effect.provide(Layer.provide(ProfilerLive, readerOf(named))))

    const [added, workers] = yield* Effect.all([
      Effect.flatMap(Onboarding, ({ add }) => add({ ...names, origin, allowances: named.allowances, profile, actor })),
      Effect.flatMap(JobQueue, (queue) => queue.workers)
    ]).pipe(Effect.provide(Layer.provideMerge(OnboardingLive, NewOrExistingStore)))
    const { domain, kind, schemaFile, source, targets } = added
    const isNew = targets !== undefined
    if (json) {
      const choices = isNew
        ? { rows: profile.rows, attributes: attributesOf(targets), ...profile.format, notes: profile.notes }
        : {}
      return yield* printJson({ domain, kind, source, schema_file: schemaFile, created: isNew, ...choices })
    }
    yield* print(
      isNew
        ? describe(file, profile, added)
        : [
            `${file} is the Source ${source} of ${domain} already. To change it, edit ${relative(".", schemaFile)} and run schema apply.`
          ]
    )
    if (workers.length > 0) {
      yield* warn("Restart the workers before they run it: they read the settings only at their start.")
    }
    yield* suggestNext("sync", domain, source)
  }).pipe(Effect.provide(processSettings(true)))
).pipe(Command.withDescription("Make a file or a table a Source, with inferred types and key."))
