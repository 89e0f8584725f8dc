import type { SqlError } from "@effect/sql/SqlError"
import * as Effect from "effect/Effect"
import { readFile } from "node:fs/promises"
import { join, relative } from "node:path"
import { Catalog } from "../../services/Catalog.js"
import { Settings } from "../../services/Settings.js"
import type { Domain } from "../../src/schema/model.js"
import { commandLine, warn } from "./output.js"

/** A sync follows the applied schema, which surprises someone who has just edited the file that `init` wrote. */
export const warnIfUnapplied = (domain: Domain): Effect.Effect<void, SqlError, Catalog | Settings> =>
  Effect.gen(function* () {
    const file = relative(".", join((yield* Settings).folder, `${domain.name}.schema.yaml`))
    const text = yield* Effect.promise(() => readFile(file, "utf8").catch(() => undefined))
    if (text === undefined || text.trim() === (yield* (yield* Catalog).document(domain)).trim()) return
    yield* warn(
      `${file} is not the schema that this sync followed. To apply it: ${commandLine("schema", "apply", file)}`
    )
  })
