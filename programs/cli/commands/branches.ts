import * as Command from "@effect/cli/Command"
import * as Effect from "effect/Effect"
import { Branches } from "../../../services/Branches.js"
import { Catalog } from "../../../services/Catalog.js"
import { Reviews } from "../../../services/Reviews.js"
import { counted } from "../../../src/text/phrases.js"
import type { JobType } from "../../../src/worker/jobs.js"
import { group } from "../commandTree.js"
import { confirm } from "../confirm.js"
import { ExistingStore } from "../environment.js"
import { printJson } from "../json.js"
import { actor, argument, domain, flag, json, page } from "../options.js"
import { print } from "../output.js"
import { lensFor, reveal } from "../reveal.js"
import { table } from "../table.js"
import { describeCounts } from "../views/edited.js"
import { warnIfNoWorker } from "../views/queued.js"
import { diffJson, diffLines } from "../views/review.js"

const ofBranch = { domain, branch: argument("BRANCH", "The branch's name."), json }

const list = Command.make("list", { domain, json }, ({ domain, json }) =>
  Effect.gen(function* () {
    const all = yield* (yield* Branches).list(yield* (yield* Catalog).domain(domain))
    const rows = all.map(({ base, copy, name, staged }) => ({
      name,
      type:
        staged !== undefined ? "source" : base === null ? "default" : copy === "copied" ? "copy" : (copy ?? "overlay"),
      base_revision: base
    }))
    yield* json
      ? printJson(rows)
      : print(
          table(
            ["name", "type", "base"],
            rows.map(({ base_revision, name, type }) => [name, type, base_revision])
          )
        )
  }).pipe(Effect.provide(ExistingStore))
).pipe(Command.withDescription("Print a Domain's branches."))

const copy = flag("copy", "Give it its own copy of main's Records, to read from.")

const leftTo = (job: number | null, type: JobType, work: string) =>
  job === null ? Effect.void : Effect.zipRight(print([`Job ${job} will ${work}.`]), warnIfNoWorker(type))

const create = Command.make("create", { ...ofBranch, copy, actor }, (options) =>
  Effect.gen(function* () {
    const { base, job, name } = yield* (yield* Reviews).createBranch(options)
    if (options.json) return yield* printJson({ name, base_revision: base, job })
    yield* print([`Created ${name} from main at Revision ${base}.`])
    yield* leftTo(job, "store.materialize", "make its copy. The branch can be used meanwhile")
  }).pipe(Effect.provide(ExistingStore))
).pipe(Command.withDescription("Start a branch from main."))

const diff = Command.make("diff", { ...ofBranch, page, reveal, actor }, (options) =>
  Effect.gen(function* () {
    const found = yield* (yield* Reviews).diffBranch(options, options.page)
    const lens = yield* lensFor(options, { command: "branches diff", branch: options.branch })
    yield* options.json
      ? printJson(diffJson(found, lens))
      : print([describeCounts(found), ...diffLines(found, options.page, lens)])
  }).pipe(Effect.provide(ExistingStore))
).pipe(Command.withDescription("Print what a branch changed since its base."))

const remove = Command.make(
  "delete",
  { ...ofBranch, yes: flag("yes", "Do not ask about unmerged changes."), actor },
  (options) =>
    Effect.gen(function* () {
      const reviews = yield* Reviews
      const { added, changed, removed } = yield* reviews.diffBranch(options, { offset: 0, limit: 0 })
      const unmerged = added + changed + removed
      yield* confirm(
        options.yes || unmerged === 0,
        `${options.branch} has ${counted(unmerged, "unmerged change")}, which would be gone for good.`
      )
      const { job } = yield* reviews.deleteBranch(options)
      if (options.json) return yield* printJson({ deleted: options.branch, job })
      yield* print([`Deleted ${options.branch}.`])
      yield* leftTo(job, "store.branch_delete", "remove its rows")
    }).pipe(Effect.provide(ExistingStore))
).pipe(Command.withDescription("Delete a branch."))

export const branches = group("branches", "Prepare changes apart from main.", [list, create, diff, remove])
