/** `Legal name`, `legalName` and `LEGAL-NAME` all become `legal_name`. Letters of any script stay. */
export const snakeCase = (name: string): string =>
  name
    .normalize("NFC")
    .replace(/(\p{Ll})(\p{Lu})/gu, "$1_$2")
    .toLowerCase()
    .replace(/[^\p{L}\p{M}\p{N}]+/gu, "_")
    .replace(/^_|_$/g, "")

export const pascalCase = (name: string): string =>
  snakeCase(name).replace(/(?:^|_)(.)/gu, (_, initial: string) => initial.toUpperCase())

/** The longest start of `name` that takes at most `bytes` bytes of UTF-8. */
export const cutToBytes = (name: string, bytes: number): string =>
  name.slice(0, new TextEncoder().encodeInto(name, new Uint8Array(bytes)).read)
