/** @effect/cli's own help has lines of 250 characters, and colours them for pipes too. */
import { type AnyCommand, infoOf, membersOf } from "./commandTree.js"

const columns = (title: string, rows: ReadonlyArray<readonly [string, string]>): Array<string> => {
  const width = Math.max(...rows.map(([term]) => term.length))
  return rows.length === 0 ? [] : ["", `${title}:`, ...rows.map(([term, text]) => `  ${term.padEnd(width)}  ${text}`)]
}

const synopsis = (path: ReadonlyArray<string>, command: AnyCommand): string =>
  [...path, ...infoOf(command).arguments.map(({ term }) => term)].join(" ")

const leavesOf = (path: ReadonlyArray<string>, command: AnyCommand): Array<readonly [string, string]> =>
  membersOf(command).size === 0
    ? [[synopsis(path, command), infoOf(command).description]]
    : [...membersOf(command)].flatMap(([name, member]) => leavesOf([...path, name], member))

export const usageLine = (path: ReadonlyArray<string>, command: AnyCommand): string =>
  `Usage: lorebase-scribe ${membersOf(command).size > 0 ? [...path, "COMMAND"].join(" ") : synopsis(path, command)} [options]`

export const helpLines = (path: ReadonlyArray<string>, command: AnyCommand): Array<string> => {
  const info = infoOf(command)
  const details =
    membersOf(command).size > 0
      ? [...columns("Commands", leavesOf(path, command)), "", "Add --help to a command to see its options."]
      : [
          ...columns(
            "Arguments",
            info.arguments.map(({ description, term }) => [term, description])
          ),
          ...columns(
            "Options",
            info.options.map(({ description, term }) => [term.replace(/ text$/, " VALUE"), description])
          )
        ]
  return [info.description, "", usageLine(path, command), ...details]
}
