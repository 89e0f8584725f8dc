import * as CliConfig from "@effect/cli/CliConfig"
import * as NodeFileSystem from "@effect/platform-node/NodeFileSystem"
import * as NodePath from "@effect/platform-node/NodePath"
import * as NodeTerminal from "@effect/platform-node/NodeTerminal"
import * as Cause from "effect/Cause"
import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import * as Layer from "effect/Layer"
import * as Logger from "effect/Logger"
import { setFlagsFromString } from "node:v8"
import manifest from "../../package.json" with { type: "json" }
import { scribe } from "./commands/index.js"
import { EXIT, reportFailure } from "./failure.js"
import { defused } from "./output.js"
import { stopSignal } from "./signals.js"
import { dispatch } from "./usage.js"

// V8 sees a batch of rows outlive one collection, and from then on allocates all rows in the old generation.
// That slows a load of short rows by about a tenth.
setFlagsFromString("--no-allocation-site-pretenuring")

const words = process.argv.length > 2 ? process.argv.slice(2) : ["worker"]

const toStandardError = Logger.make(
  ({ message }) => void process.stderr.write(`${defused([message].flat().join(" "))}\n`)
)

const platform = Layer.mergeAll(
  NodeFileSystem.layer,
  NodePath.layer,
  NodeTerminal.layer,
  CliConfig.layer({ autoCorrectLimit: 0 }),
  Logger.replace(Logger.defaultLogger, toStandardError)
)

const program = dispatch(scribe, manifest.version, words).pipe(
  Effect.as(EXIT.done),
  Effect.catchAllCause((cause) =>
    Cause.isInterruptedOnly(cause) ? Effect.interrupt : reportFailure(cause, words.includes("--json"))
  ),
  Effect.provide(platform)
)

// A write that fails reports it to its own callback.
process.stdout.on("error", () => undefined)

// A worker outlives whatever reads its log.
process.stderr.on("error", () => undefined)

const signal = stopSignal()
const exit = await Effect.runPromiseExit(program, { signal })
if (Exit.isFailure(exit) && signal.aborted && words[0] !== "once") {
  process.stderr.write("Stopped. What had not landed was discarded.\n")
}
process.exitCode = Exit.isSuccess(exit) ? exit.value : ((signal.reason as number | undefined) ?? EXIT.done)
// A job that would not stop has been released, and must not keep the process alive.
setTimeout(() => process.exit(), 1000).unref()
