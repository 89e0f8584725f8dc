import * as Command from "@effect/cli/Command"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { relative, resolve } from "node:path"
import { OnboardingLive } from "../../../layers/onboarding/OnboardingLive.js"
import { ProfilerLive } from "../../../layers/profiler/ProfilerLive.js"
import { type Onboarded, Onboarding } from "../../../services/Onboarding.js"
import { Profiler } from "../../../services/Profiler.js"
import type { Profile } from "../../../src/infer/profile.js"
import { FileFormat } from "../../../src/schema/sourceDefinition.js"
import { counted } from "../../../src/text/phrases.js"
import { formatType } from "../../../src/values/types.js"
import { NewOrExistingStore, processSettings } from "../environment.js"
import { printJson } from "../json.js"
import { readerOf } from "../namedFile.js"
import { actor, argument, assignments, json, optional, optionalText } from "../options.js"
import { print, suggestNext } from "../output.js"
import { progressBar } from "../progressBar.js"
import { table } from "../table.js"

const config = {
  file: argument("FILE", "A CSV file."),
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

export const init = Command.make("init", config, ({ actor, file, format, json, key, names }) =>
  Effect.gen(function* () {
    const profile = yield* Effect.gen(function* () {
      const onProgress = yield* progressBar("checking the key")
      return yield* (yield* Profiler).profile({
        source: { type: "csv", path: file, exact_text: false, ...format },
        key,
        onProgress
      })
    }).pipe(Effect.scoped, Effect.provide(Layer.provide(ProfilerLive, readerOf(file))))

    const added = yield* Effect.flatMap(Onboarding, ({ add }) =>
      add({ ...names, file: resolve(file), profile, actor })
    ).pipe(Effect.provide(Layer.provide(OnboardingLive, NewOrExistingStore)))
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
    yield* suggestNext("sync", domain, source)
  }).pipe(Effect.provide(processSettings(true)))
).pipe(Command.withDescription("Make a CSV file a Source, with inferred types and key."))
