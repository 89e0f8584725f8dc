/** The commands as plain data, for help and for messages about wrong usage. */
import * as CliConfig from "@effect/cli/CliConfig"
import * as Command from "@effect/cli/Command"
import * as HelpDoc from "@effect/cli/HelpDoc"
import type { Span } from "@effect/cli/HelpDoc/Span"
import * as Usage from "@effect/cli/Usage"

// eslint-disable-next-line @typescript-eslint/no-explicit-any -- the library's own bound for a command of any shape
export type AnyCommand = Command.Command<any, never, any, any>

export interface Parameter {
  /** Such as `<DOMAIN>`, `--json` or `--at text`. */
  readonly term: string
  readonly description: string
}

export interface CommandInfo {
  readonly description: string
  readonly arguments: ReadonlyArray<Parameter>
  readonly options: ReadonlyArray<Parameter>
}

const children = new WeakMap<AnyCommand, ReadonlyArray<AnyCommand>>()

/** A command that only holds others. */
export const group = (
  name: string,
  description: string,
  members: readonly [AnyCommand, ...Array<AnyCommand>]
): AnyCommand => {
  const command = Command.make(name).pipe(Command.withDescription(description), Command.withSubcommands(members))
  children.set(command, members)
  return command
}

export const membersOf = (command: AnyCommand): Map<string, AnyCommand> =>
  new Map(children.get(command)?.map((member) => [[...Command.getNames(member)][0]!, member]))

const blocksOf = (doc: HelpDoc.HelpDoc): Array<HelpDoc.HelpDoc> =>
  doc._tag === "Sequence" ? [...blocksOf(doc.left), ...blocksOf(doc.right)] : doc._tag === "Empty" ? [] : [doc]

const textOf = (span: Span): string =>
  span._tag === "Sequence"
    ? textOf(span.left) + textOf(span.right)
    : typeof span.value === "string"
      ? span.value
      : textOf(span.value)

/** The paragraphs' text. The library's own renderer adds a tenth of a second to --help. */
export const plain = (doc: HelpDoc.HelpDoc): string =>
  blocksOf(doc)
    .flatMap((block) => (block._tag === "Paragraph" ? textOf(block.value) : []))
    .join(" ")
    .trim()

export const infoOf = (command: AnyCommand): CommandInfo => {
  const blocks = blocksOf(Command.getHelp(command, CliConfig.make({ showBuiltIns: false })))
  const parameters = blocks.flatMap((block) =>
    block._tag === "DescriptionList"
      ? // The first paragraph is the library's, about the type.
        block.definitions.map(([term, about]) => ({
          term: textOf(term),
          description: plain(blocksOf(about)[1] ?? about)
        }))
      : []
  )
  const isOptional = (term: string) =>
    plain(Usage.getHelp(Command.getUsage(command))).includes(`[${term}]`) || term.endsWith("...")
  return {
    description: plain(blocks.find(HelpDoc.isParagraph) ?? HelpDoc.empty),
    arguments: parameters
      .filter(({ term }) => !term.startsWith("-"))
      .map(({ description, term }) => ({
        description,
        term: term.replace(/\s*\d*\+$|\.\.\.$/, "…").replace(/<(.*)>/, isOptional(term) ? "[$1]" : "$1")
      })),
    options: parameters.filter(({ term }) => term.startsWith("-"))
  }
}
