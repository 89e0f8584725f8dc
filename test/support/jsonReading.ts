import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import { writeFileSync } from "node:fs"
import { join } from "node:path"
import { SourceReader } from "../../services/SourceReader.js"
import { newFolder } from "./databases.js"
import { withReader } from "./reading.js"

/** What the real reader gives: the input, its rows as they come, and `rows` by column. */
export const readSource = (folder, environment, { skip, ...request }) =>
  Effect.gen(function* () {
    const input = yield* (yield* SourceReader).open(request)
    const batches = [...(yield* Stream.runCollect(input.rows(skip)))]
    const raw = batches.flatMap(({ rows }) => rows)
    const named = (positions) =>
      raw.map(({ cells }) => Object.fromEntries([...positions].map(([column, position]) => [column, cells[position]])))
    return {
      ...input,
      raw,
      rows: named(input.positions),
      jsonRows: named(input.jsonPositions),
      errors: batches.flatMap(({ errors }) => errors),
      skipped: batches.reduce((sum, { skipped }) => sum + skipped, 0)
    }
  }).pipe(withReader(folder, environment))

export const JSON_FILES = "LOREBASE__SCRIBE__SOURCES__JSON_FILES__"

export const readJson = (type, content, { environment, source, ...request } = {}) => {
  const [folder, path] = [newFolder(), `items.${type}`]
  writeFileSync(join(folder, path), content)
  return readSource(
    folder,
    { [`${JSON_FILES}ALLOWED_ROOTS`]: ".", ...environment },
    { source: { type, path, ...source }, ...request }
  )
}

const HTTP_JSON = "LOREBASE__SCRIBE__SOURCES__HTTP_JSON__"

/** The variables that allow a server on loopback. */
export const httpSettings = (more = {}) =>
  Object.fromEntries(
    Object.entries({
      allowed_schemes: "http",
      allowed_hosts: "127.0.0.1",
      allow_private_targets: true,
      backoff_base_s: 0,
      ...more
    }).map(([key, value]) => [HTTP_JSON + key.toUpperCase(), String(value)])
  )
