import * as Effect from "effect/Effect"
import { existsSync } from "node:fs"
import { readdir, stat } from "node:fs/promises"
import { basename, dirname, join } from "node:path"
import { type Part, SourceUnreadable } from "../../services/SourceReader.js"
import { isPattern, matchingNames } from "../../src/files/patterns.js"
import { attempting, type FileRules, withinRoots } from "./guardedFile.js"

/** Folders do not count, nor do files that went away after they were listed. */
const partAt = async (path: string): Promise<Array<Part>> => {
  const status = await stat(path, { bigint: true }).catch((cause: NodeJS.ErrnoException) => {
    if (cause.code !== "ENOENT") throw cause
  })
  return status?.isFile()
    ? [{ name: basename(path), stamp: `${status.size} ${status.mtimeNs}`, isEmpty: status.size === 0n }]
    : []
}

/**
 * The files that the last segment of a path matches. Undefined where that is no pattern, or a file's real name.
 * With `only`, no other name is looked at.
 */
export const matchesOf = (
  path: string,
  label: string,
  rules: FileRules,
  only?: string
): Effect.Effect<ReadonlyArray<Part> | undefined, SourceUnreadable> =>
  Effect.gen(function* () {
    const pattern = basename(path)
    if (!isPattern(pattern) || existsSync(path)) return undefined
    // The names in a folder outside the roots are as private as its files.
    const folder = yield* withinRoots(dirname(path), label, rules)
    const listed = only === undefined ? yield* attempting(`The folder of ${label}`)(() => readdir(folder)) : [only]
    const names = matchingNames(pattern, listed)
    const parts = (yield* attempting(label)(() => Promise.all(names.map((name) => partAt(join(folder, name)))))).flat()
    return parts.length > 0 || only !== undefined
      ? parts
      : yield* new SourceUnreadable({ message: `${label} matches no file. Check the pattern and its folder.` })
  })
