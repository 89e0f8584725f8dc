/** graphile-worker with one empty task: node graphile.js DSN SLOTS drain|prefetch|latency */
import { run, runOnce } from "graphile-worker"
import { latencyProbe } from "./latency.js"

const [connectionString, slots, mode] = process.argv.slice(2)
const probe = latencyProbe(connectionString, "SELECT id FROM graphile_worker.add_job('empty')")
const prefetching = { localQueue: { size: 500 }, completeJobBatchDelay: 0, failJobBatchDelay: 0 }
const options = {
  connectionString,
  concurrency: Number(slots),
  maxPoolSize: Number(slots) + 1,
  taskList: { empty: probe.started },
  preset: { worker: mode === "prefetch" ? prefetching : {} }
}
if (mode === "latency") {
  const runner = await run({ ...options, parsedCronItems: [] })
  await probe.measure()
  await runner.stop()
} else await runOnce(options)
