import * as Command from "@effect/cli/Command"
import { isValidationError } from "@effect/cli/ValidationError"
import type { CliApp } from "@effect/cli/CliApp"
import * as Console from "effect/Console"
import * as Effect from "effect/Effect"
import { quoted, suggestion } from "../../src/text/phrases.js"
import { type AnyCommand, infoOf, membersOf, plain } from "./commandTree.js"
import { UsageError } from "./failure.js"
import { helpLines, usageLine } from "./help.js"
import { print } from "./output.js"

/**
 * Puts the options first, and the arguments after `--`. Left as they are, the parser would take the key in
 * `--json 1` for the switch's value, and a misspelt option for an argument.
 */
const separated = Effect.fnUntraced(function* (command: AnyCommand, words: ReadonlyArray<string>) {
  const takesValue = new Map(infoOf(command).options.map(({ term }) => [term.split(" ")[0]!, term.includes(" ")]))
  const [options, values, rest] = [new Array<string>(), new Array<string>(), [...words]]
  for (let word = rest.shift(); word !== undefined; word = rest.shift()) {
    const name = /^--[a-z][\w-]*(?==|$)/i.exec(word)?.[0]
    if (word === "--") values.push(...rest.splice(0))
    else if (name === undefined) values.push(word)
    else if (!takesValue.has(name)) {
      return yield* new UsageError({
        message: `There is no option ${name}. ${suggestion(name, [...takesValue.keys()])}`
      })
    } else if (!takesValue.get(name)) options.push(word)
    else {
      const value = word === name ? rest.shift() : word.slice(name.length + 1)
      if (value === undefined) return yield* new UsageError({ message: `${name} needs a value.` })
      // The parser reads a repeated option only as two words, and a value like an option only after `=`.
      options.push(...(value.startsWith("-") ? [`${name}=${value}`] : [name, value]))
    }
  }
  return [...options, "--", ...values]
})

/** Runs the command that the words name, or prints its help. */
export const dispatch = (
  root: AnyCommand,
  version: string,
  words: ReadonlyArray<string>
): Effect.Effect<void, unknown, CliApp.Environment> =>
  Effect.gen(function* () {
    const run = (checked: ReadonlyArray<string>) =>
      Command.run(root, { name: "Scribe", version })(["node", "lorebase-scribe", ...checked])
    const path: Array<string> = []
    let command = root
    for (let member; (member = membersOf(command).get(words[path.length] ?? "")); command = member) {
      path.push(words[path.length]!)
    }
    const rest = words.slice(path.length)
    const members = [...membersOf(command).keys()]
    const beforeArguments = rest.slice(0, rest.includes("--") ? rest.indexOf("--") : undefined)

    if (beforeArguments.includes("--help") || beforeArguments.includes("-h")) {
      return yield* print(helpLines(path, command))
    }
    if (words[0] === "--version" || words[0] === "--completions") return yield* run(words)
    if (members.length > 0) {
      const message =
        rest[0] === undefined
          ? helpLines(path, command).join("\n")
          : `There is no command ${quoted([...path, rest[0]].join(" "))}. ${suggestion(rest[0], members)}`
      return yield* new UsageError({ message })
    }
    // The parser prints its complaint in colour and then fails with it. It is reported below, like any other error.
    const console = yield* Console.consoleWith(Effect.succeed)
    yield* run([...path, ...(yield* separated(command, rest))]).pipe(
      Console.withConsole({ ...console, error: () => Effect.void }),
      Effect.catchIf(isValidationError, ({ error }) => {
        const complaint = plain(error)
        return new UsageError({ message: `${complaint}\n${usageLine(path, command)}` })
      })
    )
  })
