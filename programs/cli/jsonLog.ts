import * as Effect from "effect/Effect"
import * as FiberRef from "effect/FiberRef"
import * as HashSet from "effect/HashSet"
import * as Layer from "effect/Layer"
import * as Logger from "effect/Logger"
import * as LogLevel from "effect/LogLevel"
import { Settings } from "../../services/Settings.js"
import { defused } from "./output.js"

const LEVELS = { debug: LogLevel.Debug, info: LogLevel.Info, warning: LogLevel.Warning, error: LogLevel.Error }

const jsonLines = Logger.make(({ annotations, date, logLevel, message }) => {
  const entry = {
    time: date.toISOString(),
    level: logLevel._tag.toLowerCase(),
    message: [message].flat().join(" "),
    ...Object.fromEntries(annotations)
  }
  process.stderr.write(`${defused(JSON.stringify(entry))}\n`)
})

/** One JSON object a line, on standard error. */
export const JsonLog: Layer.Layer<never, never, Settings> = Layer.merge(
  Layer.scopedDiscard(Effect.locallyScoped(FiberRef.currentLoggers, HashSet.make(jsonLines))),
  Layer.unwrapEffect(Effect.map(Settings, ({ telemetry }) => Logger.minimumLogLevel(LEVELS[telemetry.log_level])))
)
