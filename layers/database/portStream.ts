import { Duplex } from "node:stream"
import type { MessagePort } from "node:worker_threads"

/** One end of a connection between threads, as a stream of bytes. */
export const portStream = (port: MessagePort): Duplex => {
  const send = (chunks: ReadonlyArray<Uint8Array>): void => {
    // A Buffer may be a window on a larger one, all of which a plain message would copy.
    const bytes = new Uint8Array(Buffer.concat(chunks))
    port.postMessage(bytes, [bytes.buffer])
  }
  const stream = new Duplex({
    read: () => undefined,
    writev: (writes, done) => {
      send(writes.map(({ chunk }) => chunk as Buffer))
      done()
    },
    final: (done) => {
      port.close()
      done()
    },
    destroy: (error, done) => {
      port.close()
      done(error)
    },
    allowHalfOpen: false
  })
  port.on("message", (bytes: Uint8Array) => stream.push(bytes)).on("close", () => stream.push(null))
  return stream
}
