/** Naming an input on the command line is what allows reading it. */
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Redacted from "effect/Redacted"
import { existsSync } from "node:fs"
import { realpath } from "node:fs/promises"
import { dirname, resolve } from "node:path"
import { SecretsLive } from "../../layers/secrets/SecretsLive.js"
import { SettingsLive } from "../../layers/settings/SettingsLive.js"
import { Secrets } from "../../services/Secrets.js"
import { Settings, type SettingsInvalid } from "../../services/Settings.js"
import type { SourceReader } from "../../services/SourceReader.js"
import { type Allowance, isUrl, rootAllowance, typeAt } from "../../src/infer/origins.js"
import type { Upstream } from "../../src/schema/sourceDefinition.js"
import { type FileType, isFileType } from "../../src/schema/sourceTypes.js"
import { ReaderLive } from "../layers.js"

export interface NamedInput {
  /** A local `path` is as it was typed, from the working folder. */
  readonly source: Pick<Upstream, "type" | "path" | "connection">
  readonly allowances: ReadonlyArray<Allowance>
}

/** One file is allowed, and not its folder, unless it is a pattern. */
const rootFor = (path: string): Effect.Effect<string> => {
  const root = !existsSync(path) && /[*?[]/.test(path) ? dirname(path) : path
  return Effect.promise(() => realpath(root).catch(() => root))
}

export const namedInput = Effect.fnUntraced(function* (
  { connection, path }: Pick<Upstream, "path" | "connection">,
  chosenType?: FileType
) {
  const location =
    path ??
    Redacted.value(
      yield* Effect.flatMap(Secrets, ({ resolve }) => resolve(connection!)).pipe(Effect.provide(SecretsLive))
    )
  const type = chosenType ?? typeAt(location)
  const allowances: Array<Allowance> =
    connection === undefined ? [] : [{ list: ["allowed_connections"], entry: connection }]
  if (!isUrl(location)) {
    const start = path === undefined ? (yield* Settings).folder : "."
    allowances.push(rootAllowance(type as FileType, yield* rootFor(resolve(start, location))))
  } else if (isFileType(type) && URL.canParse(location)) {
    allowances.push({ list: ["csv", "allowed_hosts"], entry: new URL(location).hostname })
  }
  return { source: { type, path, connection }, allowances } satisfies NamedInput
})

export const readerOf = ({ allowances, source }: NamedInput): Layer.Layer<SourceReader, SettingsInvalid> => {
  const variables = allowances.map(({ entry, list }) => [
    `LOREBASE__SCRIBE__SOURCES__${list.join("__").toUpperCase()}`,
    JSON.stringify([entry])
  ])
  const allowing = SettingsLive({
    environment: { ...process.env, ...(Object.fromEntries(variables) as Record<string, string>) },
    workingFolder: process.cwd(),
    mayBeNew: true
  })
  const fromHere = Layer.effect(
    Settings,
    Effect.map(Settings, (settings) => (source.path === undefined ? settings : { ...settings, folder: process.cwd() }))
  )
  // Fresh, so that these settings do not become those of the command's other Layers.
  return Layer.fresh(ReaderLive.pipe(Layer.provide(fromHere), Layer.provide(allowing)))
}
