import * as OtlpMetrics from "@effect/opentelemetry/OtlpMetrics"
import * as OtlpSerialization from "@effect/opentelemetry/OtlpSerialization"
import * as OtlpTracer from "@effect/opentelemetry/OtlpTracer"
import * as FetchHttpClient from "@effect/platform/FetchHttpClient"
import * as HttpClient from "@effect/platform/HttpClient"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Tracer from "effect/Tracer"
import { hostname } from "node:os"
import manifest from "../../package.json" with { type: "json" }
import type { SettingValues } from "../../src/settings/definition.js"

/** A sync makes thousands of statements, and their text is no help to an operator. */
const withoutSqlSpans = (tracer: Tracer.Tracer): Tracer.Tracer =>
  Tracer.make({
    context: tracer.context.bind(tracer),
    span: (name, parent, ...rest) => {
      const span = tracer.span(name, parent, ...rest)
      if (!name.startsWith("sql.")) return span
      // It is never ended, and so never sent. What starts inside it hangs from its parent.
      return Object.assign(span, { end: () => undefined }, parent._tag === "Some" && { spanId: parent.value.spanId })
    }
  })

/** The exporters fail in silence. This says so, once for each time that it starts. */
const ComplainingClient = Layer.effect(
  HttpClient.HttpClient,
  Effect.map(HttpClient.HttpClient, (client) => {
    let isFailing = false
    return HttpClient.filterStatusOk(client).pipe(
      HttpClient.tap(() => Effect.sync(() => (isFailing = false))),
      HttpClient.tapError((error) => {
        const cause = error._tag === "ResponseError" ? `answered ${error.response.status}` : "cannot be reached"
        const wasFailing = isFailing
        isFailing = true
        return wasFailing
          ? Effect.void
          : Effect.logWarning(`Telemetry is being dropped: telemetry.otlp_endpoint ${cause}.`)
      })
    )
  })
).pipe(Layer.provide(FetchHttpClient.layer))

export const exporters = (
  endpoint: string,
  headers: Record<string, string>,
  { export_interval_s, service_name }: SettingValues["telemetry"]
): Layer.Layer<never> => {
  const options = (signal: string) => ({
    url: `${endpoint.replace(/\/$/, "")}/v1/${signal}`,
    headers,
    exportInterval: export_interval_s * 1000,
    shutdownTimeout: 1500,
    resource: {
      serviceName: service_name,
      serviceVersion: manifest.version,
      attributes: { "service.instance.id": `${hostname()}:${process.pid}` }
    }
  })
  return Layer.merge(
    OtlpMetrics.layer(options("metrics")),
    Layer.unwrapScoped(
      Effect.map(OtlpTracer.make(options("traces")), (tracer) => Layer.setTracer(withoutSqlSpans(tracer)))
    )
  ).pipe(Layer.provide([OtlpSerialization.layerJson, ComplainingClient]))
}
