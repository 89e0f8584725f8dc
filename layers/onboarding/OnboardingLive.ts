import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { existsSync } from "node:fs"
import { mkdir, readFile, realpath, writeFile } from "node:fs/promises"
import { basename, dirname, isAbsolute, join, parse, relative, resolve, sep } from "node:path"
import { ulid } from "ulid"
import { Catalog } from "../../services/Catalog.js"
import { Onboarding, OnboardingRefused, type OnboardingRequest } from "../../services/Onboarding.js"
import { Settings } from "../../services/Settings.js"
import { existingKindTargets, newKindTargets } from "../../src/infer/columnTargets.js"
import type { Origin } from "../../src/infer/origins.js"
import { withAllowance, withKindAndSource } from "../../src/infer/scaffold.js"
import { checkSchema } from "../../src/schema/check.js"
import { evolve } from "../../src/schema/evolve.js"
import { planSteps } from "../../src/schema/plan.js"
import { own } from "../../src/schema/references.js"
import { isDottedName, MAX_KIND_NAME_BYTES } from "../../src/schema/rules.js"
import { cutToBytes, pascalCase, snakeCase } from "../../src/text/names.js"
import { messageOf, quoted } from "../../src/text/phrases.js"

const DEFAULT_DOMAIN = "data"

const refuse = (message: string) => new OnboardingRefused({ message })

const onDisk = <A>(run: () => Promise<A>) =>
  Effect.tryPromise({
    try: run,
    catch: (cause) => refuse(`${messageOf(cause)}. Check the folder and its permissions.`)
  })

const readIfThere = (file: string) => onDisk(async () => (existsSync(file) ? readFile(file, "utf8") : undefined))

/** After the table, the file without its endings, or for a pattern what stands before it, or else its folder. */
const nameFor = ({ connection, path, table }: Origin, sheet: string | undefined): string => {
  const { dir, name } = parse((path ?? connection!).replace(/\.gz$/i, ""))
  const stem = sheet ?? table?.split(".").at(-1) ?? (snakeCase(name.split(/[*?[]/)[0]!) || basename(dir))
  const words = snakeCase(cutToBytes(snakeCase(stem), MAX_KIND_NAME_BYTES - "file_".length))
  return /^\p{L}/u.test(words) ? words : snakeCase(`file_${words}`)
}

/** Relative where the file is in the project, so that the project can move. */
const pathFrom = (folder: string, file: string): string => {
  const way = relative(folder, file)
  return way.startsWith(`..${sep}`) || isAbsolute(way) ? file : way.replaceAll(sep, "/")
}

export const OnboardingLive: Layer.Layer<Onboarding, never, Catalog | Settings> = Layer.effect(
  Onboarding,
  Effect.gen(function* () {
    const catalog = yield* Catalog
    const { file: settingsFile, folder } = yield* Settings

    const add = Effect.fn("Onboarding.add")(function* (request: OnboardingRequest) {
      const { actor, allowances, domain = DEFAULT_DOMAIN, profile } = request
      const placed = (start: string, path: string | undefined) => path && pathFrom(folder, resolve(start, path))
      const origin = { ...request.origin, path: placed(".", request.origin.path) }
      const { records_path, sheet } = profile.format
      const ownName = nameFor(origin, sheet)
      if (!isDottedName(domain)) {
        return yield* refuse(`${quoted(domain)} cannot name a Domain. Use letters, digits, dots, - and _.`)
      }
      const schemaFile = join(folder, `${domain}.schema.yaml`)
      const label = basename(schemaFile)
      const applied = yield* Effect.catchTag(catalog.domain(domain), "NotFound", () => Effect.succeed(undefined))
      const text = (yield* readIfThere(schemaFile)) ?? (applied && (yield* catalog.document(applied)))
      const existing = text === undefined ? undefined : (yield* checkSchema(label, text)).document
      if (existing !== undefined && existing.domain.id !== domain) {
        return yield* refuse(
          `${label} is the schema of ${existing.domain.id}, not of ${domain}. Choose another --domain.`
        )
      }
      if (applied !== undefined && planSteps(applied.model, evolve(applied.model, existing!)).length > 0) {
        return yield* refuse(
          `${label} differs from the schema that is applied. Run lorebase-scribe schema apply ${label} first.`
        )
      }

      const [twinName, twin] =
        Object.entries(existing?.sources ?? {}).find(
          ([name, { path, target_kind, ...other }]) =>
            JSON.stringify([placed(folder, path), other.connection, other.table, other.sheet, other.records_path]) ===
              JSON.stringify([origin.path, origin.connection, origin.table, sheet, records_path]) &&
            (request.source ?? name) === name &&
            (request.kind ?? target_kind) === target_kind
        ) ?? []
      const kind = request.kind ?? twin?.target_kind ?? pascalCase(ownName)
      const source = request.source ?? twinName ?? ownName
      if (existing !== undefined && twin === undefined) {
        if (own(existing.kinds, kind) && request.kind === undefined) {
          return yield* refuse(
            `${label} has a Kind ${kind} already. Give --kind: its name to add a Source to it, or another.`
          )
        }
        if (own(existing.sources, source)) {
          return yield* refuse(`${label} has a Source ${source} already. Choose another name with --source.`)
        }
      }
      const existingKind = existing && own(existing.kinds, kind)
      if (existingKind === undefined && request.map.length > 0) {
        return yield* refuse("--map is for a Kind that exists. Name one with --kind.")
      }
      const targets =
        twin !== undefined
          ? undefined
          : existingKind === undefined
            ? newKindTargets(profile)
            : yield* Effect.mapError(existingKindTargets(existingKind, profile, request.map), refuse)
      const names = { domain, kind, source, origin }
      const schema = yield* checkSchema(
        label,
        targets === undefined
          ? text!
          : withKindAndSource(text, names, profile.format, targets, (prefix) => `${prefix}_${ulid()}`)
      )

      // The files are written last, so that a refused schema leaves them as they were.
      yield* catalog.apply(schema, { actor, dryRun: false, allowDataLoss: false })
      const settingsText = (yield* readIfThere(settingsFile)) ?? ""
      yield* onDisk(async () => {
        await mkdir(dirname(settingsFile), { recursive: true })
        await writeFile(schemaFile, schema.text)
        const realFolder = await realpath(folder)
        const movable = allowances.map(({ entry, list }) => ({
          list,
          entry: list.includes("allowed_roots") ? pathFrom(realFolder, entry) || "." : entry
        }))
        await writeFile(settingsFile, movable.reduce(withAllowance, settingsText))
      })
      return { domain, kind, source, schemaFile, targets }
    })

    return { add }
  })
)
