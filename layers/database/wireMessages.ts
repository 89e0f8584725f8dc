/** Framing of the Postgres wire protocol, version 3. */

export interface Message {
  /** The protocol's letter, or `startup` for a connection's first message, which has none. */
  readonly type: string
  readonly bytes: Buffer
}

export const encodeMessage = (type: string, body: Uint8Array = new Uint8Array()): Buffer => {
  const head = Buffer.alloc(5, type)
  head.writeInt32BE(body.length + 4, 1)
  return Buffer.concat([head, body])
}

/** The whole messages in what the server said. */
export function* serverMessages(output: Buffer): Generator<Message> {
  for (let start = 0; start < output.length;) {
    const end = start + 1 + output.readInt32BE(start + 1)
    yield { type: String.fromCharCode(output[start]!), bytes: output.subarray(start, end) }
    start = end
  }
}

export async function* clientMessages(connection: AsyncIterable<Buffer>): AsyncGenerator<Message> {
  let chunks: Array<Buffer> = []
  let [received, needed, typeBytes] = [0, 4, 0]
  for await (const chunk of connection) {
    chunks.push(chunk)
    received += chunk.length
    if (received < needed) continue
    let rest = chunks.length === 1 ? chunk : Buffer.concat(chunks)
    for (;;) {
      needed = typeBytes + (rest.length < typeBytes + 4 ? 4 : Math.max(4, rest.readInt32BE(typeBytes)))
      if (rest.length < needed) break
      yield { type: typeBytes === 0 ? "startup" : String.fromCharCode(rest[0]!), bytes: rest.subarray(0, needed) }
      rest = rest.subarray(needed)
      typeBytes = 1
    }
    chunks = rest.length === 0 ? [] : [rest]
    received = rest.length
  }
}
