/** Results go to standard output, and everything else to standard error. */
import * as Effect from "effect/Effect"
import { hasProperty } from "effect/Predicate"

export const isTerminal = process.stdout.isTTY === true

// Control characters, and the marks that reorder text. Tabs and line ends are left to the layout.
const UNSAFE = /[^\P{Cc}\t\n]|[\u202a-\u202e\u2066-\u2069]/gu

/** Spells out what a terminal would obey. Inside a JSON string the spelling means the same character. */
export const defused = (text: string): string =>
  text.replace(UNSAFE, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`)

/** Data for a program, byte for byte, unless it goes to a terminal. A reader that has left, as `head` does, ends the command. */
export const write = (text: string): Effect.Effect<void> =>
  Effect.async((resume) => {
    process.stdout.write(isTerminal ? defused(text) : text, (error) => {
      const isClosed = hasProperty(error, "code") && error.code === "EPIPE"
      resume(isClosed ? Effect.interrupt : error ? Effect.die(error) : Effect.void)
    })
  })

/** Lines for a person. */
export const print = (lines: ReadonlyArray<string>): Effect.Effect<void> =>
  write(defused(lines.map((line) => `${line}\n`).join("")))

export const warn = (message: string): Effect.Effect<void> =>
  Effect.sync(() => void process.stderr.write(`${defused(message)}\n`))

const shellWord = (word: string): string =>
  /^[\p{L}\p{N}_./:=-]+$/u.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`

export const commandLine = (...words: ReadonlyArray<string>): string =>
  ["lorebase-scribe", ...words.map(shellWord)].join(" ")

export const suggestNext = (...words: ReadonlyArray<string>): Effect.Effect<void> =>
  isTerminal ? warn(`\nNext: ${commandLine(...words)}`) : Effect.void
