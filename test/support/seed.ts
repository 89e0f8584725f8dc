import * as fc from "effect/FastCheck"

fc.configureGlobal({ seed: Number(process.env.SCRIBE_TEST_SEED ?? 20270104), numRuns: 500 })
