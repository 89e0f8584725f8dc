import * as Args from "@effect/cli/Args"
import * as Command from "@effect/cli/Command"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import { Audit, type Verification } from "../../../services/Audit.js"
import { Catalog } from "../../../services/Catalog.js"
import { counted } from "../../../src/text/phrases.js"
import { group } from "../commandTree.js"
import { ExistingStore } from "../environment.js"
import { Reported } from "../failure.js"
import { printJson } from "../json.js"
import { domain, json, optionalText, page } from "../options.js"
import { print } from "../output.js"
import { shortTime, table } from "../table.js"

const describe = ({ broken, domain, entries }: Verification): string =>
  broken === null
    ? `${domain}: ${counted(entries, "entry", "entries")}, intact`
    : `${domain}: broken, entry ${broken.entry} ${broken.reason}`

const verify = Command.make("verify", { domain: Args.optional(domain), json }, ({ domain, json }) =>
  Effect.gen(function* () {
    const [audit, catalog] = [yield* Audit, yield* Catalog]
    const domains = Option.isSome(domain) ? [yield* catalog.domain(domain.value)] : yield* catalog.domains
    const chains = yield* Effect.forEach(domains, audit.verify)
    const ok = chains.every(({ broken }) => broken === null)
    yield* json ? printJson({ ok, domains: chains }) : print(chains.map(describe))
    if (!ok) {
      return yield* new Reported({
        message: "An audit chain was changed outside Scribe. Compare it with a backup, from that entry on."
      })
    }
  }).pipe(Effect.provide(ExistingStore))
).pipe(Command.withDescription("Recompute the audit chains, and name the first bad entry."))

const listConfig = {
  domain,
  action: optionalText("action", "Only this action, such as proposal.merge."),
  actor: optionalText("actor", "Only this actor's entries."),
  page,
  json
}

const list = Command.make("list", listConfig, ({ domain, json, page, ...filter }) =>
  Effect.gen(function* () {
    const entries = yield* (yield* Audit).list(yield* (yield* Catalog).domain(domain), { ...filter, ...page })
    const rows = entries.map(({ action, actor, at, details, seq }) => [
      seq,
      shortTime(at),
      actor,
      action,
      JSON.stringify(details)
    ])
    yield* json ? printJson(entries) : print(table(["entry", "time", "actor", "action", "details"], rows))
  }).pipe(Effect.provide(ExistingStore))
).pipe(Command.withDescription("Print a Domain's audit entries, newest first."))

export const audit = group("audit", "Read and check the audit chains.", [list, verify])
