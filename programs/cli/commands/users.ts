import * as Command from "@effect/cli/Command"
import * as Effect from "effect/Effect"
import { Catalog } from "../../../services/Catalog.js"
import { Users } from "../../../services/Users.js"
import { Role } from "../../../src/merge/approvals.js"
import { quoted } from "../../../src/text/phrases.js"
import { group } from "../commandTree.js"
import { ExistingStore } from "../environment.js"
import { Refused } from "../failure.js"
import { printJson } from "../json.js"
import { argument, json, optional, optionalText } from "../options.js"
import { print } from "../output.js"
import { table } from "../table.js"

const list = Command.make("list", { json }, ({ json }) =>
  Effect.gen(function* () {
    const all = yield* (yield* Users).list
    yield* json
      ? printJson(all)
      : print(
          table(
            ["name", "role", "steward of"],
            all.map(({ name, role, stewards }) => [name, role, stewards.join(", ")])
          )
        )
  }).pipe(Effect.provide(ExistingStore))
).pipe(Command.withDescription("Print the users."))

const config = {
  name: argument("NAME", "The name that they give to --as."),
  role: optional("role", "viewer, editor (the default), maintainer or admin.", Role),
  steward: optionalText("steward", "Make them a steward of this Domain."),
  notSteward: optionalText("not-steward", "End that, for this Domain."),
  json
}

const save = (verb: "add" | "set", description: string) =>
  Command.make(verb, config, ({ json, name, notSteward, role, steward }) =>
    Effect.gen(function* () {
      const [users, catalog] = [yield* Users, yield* Catalog]
      const before = (yield* users.list).find((user) => user.name === name)
      if (verb === "add" && before !== undefined) {
        return yield* new Refused({ message: `${quoted(name)} is a user already. Use users set.` })
      }
      if (verb === "set" && before === undefined) {
        return yield* new Refused({ message: `There is no user ${quoted(name)}. Use users add.` })
      }
      const stewards = [...new Set([...(before?.stewards ?? []), ...(steward === undefined ? [] : [steward])])].filter(
        (domain) => domain !== notSteward
      )
      const user = { name, role: role ?? before?.role ?? "editor", stewards }
      yield* users.save(name, user.role, yield* Effect.forEach(stewards, catalog.domain))
      yield* json
        ? printJson(user)
        : print([`${name}: ${user.role}${stewards.length === 0 ? "" : `, steward of ${stewards.join(", ")}`}`])
    }).pipe(Effect.provide(ExistingStore))
  ).pipe(Command.withDescription(description))

export const users = group("users", "Name the people whose approval counts.", [
  list,
  save("add", "Add a user."),
  save("set", "Change a user's role or Domains.")
])
