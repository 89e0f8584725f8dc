#!/usr/bin/env node
import * as CliConfig from "@effect/cli/CliConfig"
import * as NodeFileSystem from "@effect/platform-node/NodeFileSystem"
import * as NodePath from "@effect/platform-node/NodePath"
import * as NodeTerminal from "@effect/platform-node/NodeTerminal"
import * as Cause from "effect/Cause"
import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import * as Layer from "effect/Layer"
import * as Logger from "effect/Logger"
import { constants } from "node:os"
import { setFlagsFromString } from "node:v8"
import manifest from "../../package.json" with { type: "json" }
import { scribe } from "./commands/index.js"
import { EXIT, reportFailure } from "./failure.js"
import { defused } from "./output.js"
import { dispatch } from "./usage.js"

// V8 sees a batch of rows outlive one collection, and from then on allocates all rows in the old generation.
// That slows a load of short rows by about a tenth.
setFlagsFromString("--no-allocation-site-pretenuring")

const words = process.argv.slice(2)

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

// The first signal lets finalizers undo the work. A second ends the process at once, which the database survives too.
const interruption = new AbortController()
let statusIfInterrupted: number = EXIT.done
for (const signal of ["SIGINT", "SIGTERM"] as const) {
  process.once(signal, () => {
    statusIfInterrupted = 128 + constants.signals[signal]
    interruption.abort()
  })
}
// A write that fails reports it to its own callback.
process.stdout.on("error", () => undefined)

const exit = await Effect.runPromiseExit(program, { signal: interruption.signal })
if (Exit.isFailure(exit) && interruption.signal.aborted) {
  process.stderr.write("Stopped. What had not landed was discarded.\n")
}
process.exitCode = Exit.isSuccess(exit) ? exit.value : statusIfInterrupted
