import * as Schema from "effect/Schema"

const REFERENCE = /^secret:\/\/(env|file)\/(.+)$/

export const isSecretReference = (text: string): boolean => REFERENCE.test(text)

// The message leaves the value out: what was written in place of a reference is likely the secret itself.
export const SecretReference: Schema.Schema<string> = Schema.String.pipe(
  Schema.filter((text) => isSecretReference(text) || "Expected a reference: secret://env/NAME or secret://file/PATH.")
)

export const parseSecretReference = (reference: string): { readonly store: "env" | "file"; readonly name: string } => {
  const [, store, name = ""] = REFERENCE.exec(reference) ?? []
  return { store: store === "file" ? "file" : "env", name }
}
