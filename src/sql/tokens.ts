/** Just enough of each dialect's lexical rules to tell a Source's SQL from its strings, names and comments. */
import { SqlFault } from "./SqlFault.js"

export interface Lexicon {
  /** A sticky pattern for a line comment, in the first group, or for what opens a string or a quoted name. */
  readonly opening: RegExp
  readonly takesBackslashes: (opening: string) => boolean
  readonly nestsComments: boolean
}

export interface Token {
  /** In upper case. Of a string or a quoted name, only what opens it. */
  readonly text: string
  readonly start: number
  readonly end: number
  /** How many parentheses are open around it. */
  readonly depth: number
}

const WORD_OR_MARK = /[\p{L}\p{M}\p{N}_@][\p{L}\p{M}\p{N}_$@]*|[^]/uy

const matchAt = (pattern: RegExp, sql: string, at: number): RegExpExecArray | null => {
  pattern.lastIndex = at
  return pattern.exec(sql)
}

const commentEnd = (sql: string, start: number, nests: boolean): number => {
  let depth = 1
  for (let at = start + 2; at < sql.length; at++) {
    if (sql.startsWith("*/", at)) {
      if (--depth === 0) return at + 2
      at++
    } else if (nests && sql.startsWith("/*", at)) {
      depth++
      at++
    }
  }
  return -1
}

const quotationEnd = (sql: string, start: number, opening: string, backslashes: boolean): number => {
  const isDollar = opening.startsWith("$")
  const closing = isDollar ? opening : opening === "[" ? "]" : opening.at(-1)!
  for (let at = start + opening.length; at < sql.length; at++) {
    if (backslashes && sql[at] === "\\") at++
    else if (sql.startsWith(closing, at)) {
      if (isDollar || sql[at + 1] !== closing) return at + closing.length
      at++
    }
  }
  return -1
}

/** The tokens of one statement or condition, less the semicolons around it. `key` is what the schema calls it. */
export const tokensOf = (sql: string, lexicon: Lexicon, key: string): Array<Token> | SqlFault => {
  const fault = (problem: string): SqlFault => new SqlFault(`The Source's ${key} ${problem}.`)
  if (sql.includes("\0")) return fault("holds a NUL character. Remove it")
  const tokens: Array<Token> = []
  let depth = 0
  for (let start = 0, end; start < sql.length; start = end) {
    const opening = matchAt(lexicon.opening, sql, start)
    const text = (opening ?? matchAt(WORD_OR_MARK, sql, start)!)[0]
    const isBlockComment = sql.startsWith("/*", start)
    const isLineComment = opening?.[1] !== undefined
    if (isBlockComment) end = commentEnd(sql, start, lexicon.nestsComments)
    else if (opening !== null && !isLineComment) end = quotationEnd(sql, start, text, lexicon.takesBackslashes(text))
    else end = start + text.length
    if (end < 0) return fault("ends inside a quotation or a comment. Close it")
    if (isBlockComment || isLineComment || text.trim() === "") continue
    if (text === ")" && --depth < 0) return fault("closes a parenthesis that is not open. Remove it")
    if (text !== ";" || tokens.length > 0) tokens.push({ text: text.toUpperCase(), start, end, depth })
    if (text === "(") depth++
  }
  if (depth > 0) return fault("leaves a parenthesis open. Close it")
  while (tokens.at(-1)?.text === ";") tokens.pop()
  if (tokens.length === 0) return fault("holds no SQL. Write some, or remove it")
  return tokens.some(({ text }) => text === ";") ? fault("holds more than one statement. Keep one") : tokens
}

/** Leaves out the comments before the first token and after the last, which could swallow what is put around them. */
export const textOf = (sql: string, tokens: ReadonlyArray<Token>): string =>
  sql.slice(tokens[0]?.start ?? 0, tokens.at(-1)?.end ?? 0)
