/** As much of the server's side of TDS 7.4 as tedious needs to log in and read rows. */
import { once } from "node:events"
import { Duplex } from "node:stream"
import { TLSSocket } from "node:tls"

export const PACKET = { batch: 1, reply: 4, login: 16, prelogin: 18 }
const PAYLOAD_BYTES = 4088

const bytes = (...parts) => Buffer.concat(parts.map((part) => Buffer.from(part)))
const number = (size, value) => Buffer.from(new BigInt64Array([BigInt(value)]).buffer, 0, size)
const utf16 = (text) => Buffer.from(text, "utf16le")
const shortText = (text) => bytes([text.length], utf16(text))
const sized = (type, body) => bytes([type], number(2, body.length), body)

export const packets = (type, message) => {
  const all = []
  for (let at = 0; at < message.length; at += PAYLOAD_BYTES) {
    const payload = message.subarray(at, at + PAYLOAD_BYTES)
    const isLast = at + PAYLOAD_BYTES >= message.length
    all.push([type, Number(isLast), (payload.length + 8) >> 8, (payload.length + 8) & 255, 0, 0, 1, 0], payload)
  }
  return bytes(...all)
}

/** Calls `handle(type, body)` for each whole message, and gives the function that stops listening. */
export const onMessages = (stream, handle) => {
  let pending = Buffer.alloc(0)
  const parts = []
  const listener = (data) => {
    pending = bytes(pending, data)
    while (pending.length >= 8 && pending.length >= pending.readUInt16BE(2)) {
      const [type, status, length] = [pending[0], pending[1], pending.readUInt16BE(2)]
      parts.push(pending.subarray(8, length))
      pending = pending.subarray(length)
      if (status & 1) handle(type, Buffer.concat(parts.splice(0)))
    }
  }
  stream.on("data", listener)
  return () => stream.off("data", listener)
}

/** The handshake travels inside PRELOGIN packets, and what follows it is bare TLS. */
export const startTls = async (socket, credentials) => {
  let isBare = false
  const carrier = new Duplex({
    read: () => undefined,
    write: (data, _, written) => socket.write(isBare ? data : packets(PACKET.prelogin, data), written)
  })
  const stop = onMessages(socket, (_, body) => carrier.push(body))
  const secure = new TLSSocket(carrier, { isServer: true, ...credentials }).on("error", () => socket.destroy())
  await once(secure, "secure")
  socket.once("data", (first) => {
    isBare = true
    carrier.push(first)
    socket.on("data", (data) => carrier.push(data))
  })
  stop()
  return secure
}

export const prelogin = (hasTls) => bytes([0, 0, 11, 0, 6, 1, 0, 17, 0, 1, 255, 16, 0, 0, 0, 0, 0, hasTls ? 1 : 2])

export const userOf = (login) => login.toString("utf16le", login.readUInt16LE(40)).slice(0, login.readUInt16LE(42))

export const sqlOf = (batch) => batch.toString("utf16le", batch.readUInt32LE(0))

export const done = (status = 0) => bytes([0xfd], number(2, status), number(2, 0), number(8, 0))

export const loginAccepted = () =>
  bytes(sized(0xad, bytes([1, 0x74, 0, 0, 4], shortText("Fake"), [16, 0, 0, 0])), done())

export const failure = (code, message) =>
  bytes(
    sized(0xaa, bytes(number(4, code), [1, 16], number(2, message.length), utf16(message), [0, 0], number(4, 1))),
    done(2)
  )

const fixed = (type, size, encode) => ({
  info: [type, size],
  encode: (value) => (value === null ? [0] : bytes([size], encode(value)))
})
const unlimited = (info, encode) => ({
  info,
  encode: (value) => {
    if (value === null) return number(8, -1)
    const data = encode(value)
    return bytes(number(8, data.length), data.length > 0 ? bytes(number(4, data.length), data) : [], number(4, 0))
  }
})

/** The types that tedious reads exactly. Each takes a value as text. */
export const WIRE_TYPES = {
  int: fixed(0x26, 4, (value) => number(4, value)),
  bigint: fixed(0x26, 8, (value) => number(8, value)),
  bit: fixed(0x68, 1, (value) => [Number(value === "true")]),
  real: fixed(0x6d, 4, (value) => new Float32Array([value]).buffer),
  float: fixed(0x6d, 8, (value) => new Float64Array([value]).buffer),
  nvarchar: unlimited([0xe7, 255, 255, 9, 4, 0xd0, 0, 0x34], utf16),
  varbinary: unlimited([0xa5, 255, 255], (value) => Buffer.from(value.slice(2), "hex"))
}

/** `columns` are pairs of a name and one of `WIRE_TYPES`. */
export const resultSet = (columns, rows, ending = done()) =>
  Buffer.concat([
    bytes([0x81], number(2, columns.length)),
    ...columns.map(([name, type]) => bytes(number(4, 0), [1, 0], WIRE_TYPES[type].info, shortText(name))),
    ...rows.map((row) => bytes([0xd1], ...row.map((value, index) => WIRE_TYPES[columns[index][1]].encode(value)))),
    ending
  ])
