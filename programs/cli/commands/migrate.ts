import * as Command from "@effect/cli/Command"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { Migrator } from "../../../services/Migrator.js"
import { connection } from "../../layers.js"
import { processSettings } from "../environment.js"
import { printJson } from "../json.js"
import { json } from "../options.js"
import { print } from "../output.js"

export const migrate = Command.make("migrate", { json }, ({ json }) =>
  Effect.gen(function* () {
    const { applied, version } = yield* (yield* Migrator).migrate
    yield* json
      ? printJson({ version, applied })
      : print([...applied.map((name) => `Applied ${name}.`), `The database has format ${version}, which is current.`])
  }).pipe(Effect.provide(Layer.provide(connection("use"), processSettings())))
).pipe(Command.withDescription("Bring the database to this release's format."))
