import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Record from "effect/Record"
import * as Redacted from "effect/Redacted"
import { Secrets, type SecretUnavailable } from "../../services/Secrets.js"
import { Settings } from "../../services/Settings.js"

/** Exports spans and metrics when `telemetry.otlp_endpoint` is set. The operator chose that address, so it is not guarded. */
export const TelemetryLive: Layer.Layer<never, SecretUnavailable, Secrets | Settings> = Layer.unwrapEffect(
  Effect.gen(function* () {
    const [{ telemetry }, secrets] = [yield* Settings, yield* Secrets]
    if (telemetry.otlp_endpoint === undefined) return Layer.setTracerEnabled(false)
    const headers = yield* Effect.all(Record.map(telemetry.otlp_headers, secrets.resolve))
    const { exporters } = yield* Effect.promise(() => import("./otlp.js"))
    return exporters(telemetry.otlp_endpoint, Record.map(headers, Redacted.value), telemetry)
  })
)
