/** Every metric, under the name that it is exported with. docs/operations.md lists their attributes. */
import type * as Effect from "effect/Effect"
import * as Metric from "effect/Metric"
import * as MetricBoundaries from "effect/MetricBoundaries"
import * as MetricLabel from "effect/MetricLabel"

export type Labels = Readonly<Record<string, string>>
export type Recorder = (labels: Labels, value?: number) => Effect.Effect<void>

const recorder = <Type, Out>(metric: Metric.Metric<Type, number, Out>): Recorder => {
  // Finding a series by its labels costs more than an empty job does.
  const series = new Map<string, Metric.Metric<Type, number, Out>>()
  return (labels, value = 1) => {
    const key = JSON.stringify(labels)
    if (!series.has(key)) {
      const tags = Object.entries(labels).map(([name, text]) => MetricLabel.make(name, text))
      series.set(key, Metric.taggedWithLabels(metric, tags))
    }
    return Metric.update(series.get(key)!, value)
  }
}

const counter = (name: string, description: string) =>
  recorder(Metric.counter(name, { description, incremental: true }))
const gauge = (name: string, description: string) => recorder(Metric.gauge(name, { description }))

const SECONDS = MetricBoundaries.fromIterable([0.01, 0.05, 0.25, 1, 5, 15, 60, 300, 900, 3600])

export const metrics = {
  jobs: counter("lorebase.scribe.jobs", "Runs of jobs, by how they ended"),
  jobDuration: recorder(Metric.histogram("lorebase.scribe.job.duration", SECONDS, "Seconds that a job's handler took")),
  slots: gauge("lorebase.scribe.worker.slots", "Slots that are live, and that wait to be restarted"),
  scheduled: counter("lorebase.scribe.scheduled", "Firings of schedules"),
  rows: counter("lorebase.scribe.source.rows", "Rows that runs read, and that failed"),
  changes: counter("lorebase.scribe.source.changes", "Records that runs found added, changed or removed"),
  reclaimed: counter("lorebase.jobs.reclaimed", "Jobs taken from a worker without a heartbeat"),
  released: counter("lorebase.jobs.released", "Jobs that a stopping worker gave back"),
  verifications: counter("lorebase.audit.verifications", "Audit chains that were recomputed"),
  deliveries: counter("lorebase.webhooks.deliveries", "Attempts to deliver an event"),
  sourceLag: gauge("lorebase.scribe.source.lag", "Seconds since main was last up to date with the Source"),
  proposalAge: gauge("lorebase.scribe.proposals.oldest_age", "Seconds since the oldest open Proposal was opened")
} satisfies Record<string, Recorder>
