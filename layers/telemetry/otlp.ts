import * as OtlpMetrics from "@effect/opentelemetry/OtlpMetrics"
import * as OtlpSerialization from "@effect/opentelemetry/OtlpSerialization"
import * as OtlpTracer from "@effect/opentelemetry/OtlpTracer"
import * as FetchHttpClient from "@effect/platform/FetchHttpClient"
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
  ).pipe(Layer.provide([OtlpSerialization.layerJson, FetchHttpClient.layer]))
}
