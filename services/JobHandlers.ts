import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import type { Job, JobEnding } from "../src/worker/jobs.js"

/** Does the work of a job of any type. Running the same job twice is safe, and so is interrupting it. */
export class JobHandlers extends Context.Tag("JobHandlers")<
  JobHandlers,
  { readonly run: (job: Job) => Effect.Effect<JobEnding> }
>() {}
