import * as Args from "@effect/cli/Args"
import * as HelpDoc from "@effect/cli/HelpDoc"
import * as Options from "@effect/cli/Options"
import { invalidValue } from "@effect/cli/ValidationError"
import * as Either from "effect/Either"
import * as Option from "effect/Option"
import type * as Schema from "effect/Schema"
import { userInfo } from "node:os"
import { decodeStrictly } from "../../src/yaml/mistakes.js"
import { oneOf, Text, wholeNumber } from "../../src/yaml/scalars.js"

/** Says what is wrong in the words that a settings file would get. */
const decoding =
  <A>(name: string, schema: Schema.Schema<A, string>) =>
  (text: string) =>
    Either.mapLeft(decodeStrictly(schema, text), ([mistake]) => invalidValue(HelpDoc.p(`${name}: ${mistake!.message}`)))

export const numberArgument = (name: string, description: string): Args.Args<number> =>
  Args.mapEffect(argument(name, description), (text) =>
    Either.mapLeft(decoding(name, wholeNumber(1))(text), ({ error }) => error)
  )

export const argument = (name: string, description: string): Args.Args<string> =>
  Args.text({ name }).pipe(Args.withDescription(description))

export const flag = (name: string, description: string): Options.Options<boolean> =>
  Options.boolean(name).pipe(Options.withDescription(description))

export const optional = <A>(
  name: string,
  description: string,
  schema: Schema.Schema<A, string>
): Options.Options<A | undefined> =>
  Options.text(name).pipe(
    Options.mapEffect(decoding(`--${name}`, schema)),
    Options.withDescription(description),
    Options.optional,
    Options.map(Option.getOrUndefined)
  )

export const optionalText = (name: string, description: string): Options.Options<string | undefined> =>
  optional(name, description, Text)

export const limit = (description: string): Options.Options<number | undefined> =>
  optional("limit", description, wholeNumber(1))

// A container's user may have no name.
const systemUser = (): string =>
  Either.getOrElse(
    Either.try(() => userInfo().username),
    () => `uid ${process.getuid?.()}`
  )

export const domain = argument("DOMAIN", "The Domain.")
export const json = flag("json", "Print one JSON document.")
export const actor = Options.map(
  optionalText("as", "Who is asking. By default the operating system's user."),
  (name) => name ?? systemUser()
)

export const format = Options.map(
  optional("format", "table (the default), csv or jsonl.", oneOf("table", "csv", "jsonl")),
  (chosen) => chosen ?? "table"
)
