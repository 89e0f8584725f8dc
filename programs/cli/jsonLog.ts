import * as Effect from "effect/Effect"
import * as FiberRef from "effect/FiberRef"
import * as HashSet from "effect/HashSet"
import * as Layer from "effect/Layer"
import * as Logger from "effect/Logger"
import * as LogLevel from "effect/LogLevel"
import { Settings } from "../../services/Settings.js"
import { defused } from "./output.js"

const LEVELS = { debug: LogLevel.Debug, info: LogLevel.Info, warning: LogLevel.Warning, error: LogLevel.Error }

const unwritten: Array<string> = []

/** A message may be followed by an object of fields. The lines of one turn of the event loop are written together. */
const jsonLines = Logger.make<unknown, unknown>(({ date, logLevel, message: parts }) => {
  const [message, fields] = (Array.isArray(parts) ? parts : [parts]) as [string, object?]
  const line = JSON.stringify({ time: date.toISOString(), level: logLevel._tag.toLowerCase(), message, ...fields })
  if (unwritten.push(line) === 1) {
    process.nextTick(() => process.stderr.write(defused(`${unwritten.splice(0).join("\n")}\n`)))
  }
})

/** One JSON object a line, on standard error. */
export const JsonLog: Layer.Layer<never, never, Settings> = Layer.merge(
  Layer.scopedDiscard(Effect.locallyScopedWith(FiberRef.currentLoggers, () => HashSet.make(jsonLines))),
  Layer.unwrapEffect(Effect.map(Settings, ({ telemetry }) => Logger.minimumLogLevel(LEVELS[telemetry.log_level])))
)
