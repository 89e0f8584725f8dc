import { once } from "node:events"
import { createServer } from "node:http"
import { text } from "node:stream/consumers"
import { onTestFinished } from "vitest"

/** An HTTP server on loopback that keeps what it is sent. `answer` can be replaced at any time. */
export const newReceiver = async (answer = (response) => response.end(), create = createServer) => {
  const receiver = { requests: [], answer }
  const server = create(async (request, response) => {
    const { headers, method, url } = request
    const received = { headers, method, url, body: await text(request) }
    receiver.requests.push(received)
    receiver.answer(response, received)
  })
  await once(server.listen(0, "127.0.0.1"), "listening")
  onTestFinished(() => server.close().closeAllConnections())
  const { port } = server.address()
  return Object.assign(receiver, { port, url: `http://127.0.0.1:${port}` })
}

export const answering = (status, headers) => (response) => response.writeHead(status, headers).end()
