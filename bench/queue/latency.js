import pg from "pg"
import { setTimeout } from "node:timers/promises"

const [WARM_UP, SAMPLES] = [300, 1000]

/** Queues one job at a time with `statement`, and prints the times until `started` is called for each. */
export const latencyProbe = (dsn, statement) => {
  let onStart = () => undefined
  const measure = async () => {
    const client = new pg.Client(dsn)
    await client.connect()
    await setTimeout(500)
    const times = []
    for (let sample = 0; sample < WARM_UP + SAMPLES; sample++) {
      const started = new Promise((resolve) => (onStart = () => resolve(performance.now())))
      const queued = performance.now()
      await client.query(statement)
      times.push((await started) - queued)
      // The worker is to be idle when the next job comes.
      await setTimeout(3)
    }
    await client.end()
    const sorted = times.slice(WARM_UP).sort((a, b) => a - b)
    process.stderr.write(`\n${JSON.stringify({ median: sorted[SAMPLES / 2], p99: sorted[SAMPLES * 0.99] })}\n`)
  }
  return { measure, started: () => onStart() }
}
