import * as Command from "@effect/cli/Command"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Redacted from "effect/Redacted"
import { Webhooks } from "../../../services/Webhooks.js"
import { SecretReference } from "../../../src/settings/secretReference.js"
import { counted } from "../../../src/text/phrases.js"
import { EVENT_TYPES } from "../../../src/webhooks/events.js"
import { oneOf } from "../../../src/yaml/scalars.js"
import { EventsLive } from "../../layers.js"
import { group } from "../commandTree.js"
import { confirm } from "../confirm.js"
import { ExistingStore } from "../environment.js"
import { printJson } from "../json.js"
import { actor, argument, flag, json, numberArgument, optional, optionalText, repeated } from "../options.js"
import { print } from "../output.js"
import { shortTime, table } from "../table.js"
import { warnIfNoWorker } from "../views/queued.js"

const withWebhooks = Effect.provide(Layer.provideMerge(EventsLive, ExistingStore))
const id = numberArgument("ID", "The webhook's number.")

const addConfig = {
  url: argument("URL", "Where to send the events."),
  domain: optionalText("domain", "Only this Domain's events."),
  events: repeated("event", "Only events of this type, such as run.failed. It can be repeated.", oneOf(...EVENT_TYPES)),
  secret: optional("secret", "A reference to the signing secret. By default one is made.", SecretReference),
  actor,
  json
}

const add = Command.make("add", addConfig, (options) =>
  Effect.gen(function* () {
    const { secret: made, webhook } = yield* (yield* Webhooks).add(options)
    const secret = made === undefined ? null : Redacted.value(made)
    if (options.json) return yield* printJson({ ...webhook, secret })
    yield* print([
      `Added webhook ${webhook.id}, to ${webhook.url}.`,
      ...(secret === null ? [] : ["Its signing secret is shown only this once:", secret])
    ])
    yield* warnIfNoWorker("webhook_delivery")
  }).pipe(withWebhooks)
).pipe(Command.withDescription("Send events to a URL, from now on."))

const list = Command.make("list", { json }, ({ json }) =>
  Effect.gen(function* () {
    const all = yield* (yield* Webhooks).list
    if (json) return yield* printJson(all)
    const rows = all.map(({ domain, events, failed, id, last_delivered_at, last_error, pending, state, url }) => [
      id,
      url,
      domain ?? "all",
      events.join(", ") || "all",
      state,
      pending,
      failed,
      last_error ?? (last_delivered_at && `delivered at ${shortTime(last_delivered_at)}`)
    ])
    const header = ["id", "url", "domain", "events", "state", "pending", "failed", "last attempt"]
    yield* print(rows.length === 0 ? ["There is no webhook."] : table(header, rows))
  }).pipe(withWebhooks)
).pipe(Command.withDescription("Print the webhooks, and how their deliveries go."))

const retry = Command.make("retry", { id, json }, ({ id, json }) =>
  Effect.gen(function* () {
    const events = yield* (yield* Webhooks).retry(id)
    yield* json
      ? printJson({ id, events })
      : Effect.zipRight(
          print([`Webhook ${id} is active, with ${counted(events, "event")} to send.`]),
          warnIfNoWorker("webhook_delivery")
        )
  }).pipe(withWebhooks)
).pipe(Command.withDescription("Send a webhook's failed and waiting events again."))

const remove = Command.make(
  "remove",
  { id, yes: flag("yes", "Do not ask about unsent events."), actor, json },
  (options) =>
    Effect.gen(function* () {
      const webhooks = yield* Webhooks
      const pending = (yield* webhooks.list).find(({ id }) => id === options.id)?.pending ?? 0
      yield* confirm(
        options.yes || pending === 0,
        `Webhook ${options.id} has ${counted(pending, "unsent event")}, which would be dropped.`
      )
      yield* webhooks.remove(options.id, options.actor)
      yield* options.json ? printJson({ removed: options.id }) : print([`Removed webhook ${options.id}.`])
    }).pipe(withWebhooks)
).pipe(Command.withDescription("Stop sending to a webhook."))

export const webhooks = group("webhooks", "Tell other systems what happens.", [add, list, retry, remove])
