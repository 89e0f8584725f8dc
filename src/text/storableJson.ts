// An escaped backslash is matched too, so that the text after it is not taken for an escape.
const UNSTORABLE = /\\\\|\\u(0000|d[89a-f]..)/g

/** JSON that `jsonb` takes. That refuses NUL and half a surrogate pair, which an error's message may quote. */
export const storableJson = (value: unknown): string =>
  JSON.stringify(value).replace(UNSTORABLE, (found, code) => (code === undefined ? found : "\ufffd"))
