import * as Either from "effect/Either"
import { isRecord } from "effect/Predicate"
import { parseYaml } from "../yaml/file.js"
import { decodeStrictly, type Mistake, type Path } from "../yaml/mistakes.js"
import { SettingsDefinition, type SettingValues } from "./definition.js"

const PREFIX = "LOREBASE__"

export type Environment = Readonly<Record<string, string | undefined>>

const valueAt = (tree: unknown, path: Path): unknown =>
  path.reduce((node, key) => (isRecord(node) ? node[key] : undefined), tree)

const withValue = (tree: unknown, [key, ...rest]: Path, value: unknown): unknown => {
  if (key === undefined) return value
  const mapping = isRecord(tree) ? tree : {}
  return { ...mapping, [key]: withValue(mapping[key], rest, value) }
}

/** A list in a variable is `[a, b]` or `a,b`. */
const listIn = (text: string): unknown =>
  text.trimStart().startsWith("[")
    ? Either.match(parseYaml("", text), { onLeft: () => text, onRight: ({ content }) => content })
    : text.split(",").map((item) => item.trim())

/** The defaults, then the file, then the `LOREBASE__SECTION__KEY` variables. An empty variable counts as unset. */
export const layerSettings = (
  file: { readonly name: string; readonly text: string },
  environment: Environment
): Either.Either<SettingValues, Array<string>> =>
  Either.flatMap(parseYaml(file.name, file.text), ({ content, locate }) => {
    const defaults = Either.getOrThrow(decodeStrictly(SettingsDefinition, {}))
    const overrides = Object.entries(environment).flatMap(([variable, text]) => {
      if (!variable.startsWith(PREFIX) || !text) return []
      const path = variable.slice(PREFIX.length).toLowerCase().split("__")
      return [{ variable, path, value: Array.isArray(valueAt(defaults, path)) ? listIn(text) : text }]
    })
    const explain = (mistake: Mistake): string => {
      const origin = overrides.find(({ path }) =>
        mistake.path.slice(0, path.length).every((key, at) => key === path[at])
      )
      return origin === undefined ? locate(mistake) : `${origin.variable}: ${mistake.message}`
    }
    const layered = overrides.reduce((tree, { path, value }) => withValue(tree, path, value), content)
    return Either.mapLeft(decodeStrictly(SettingsDefinition, layered), (mistakes) => mistakes.map(explain))
  })
