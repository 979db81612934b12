import { once } from 'node:events'

/** Starts the server for the length of one test, and returns a function that calls it. */
export async function connect(t, server) {
  await once(server.listen(0, '127.0.0.1'), 'listening')
  t.after(() => server.close().closeAllConnections())
  return async (path, init) => {
    const response = await fetch(`http://127.0.0.1:${server.address().port}${path}`, init)
    return { status: response.status, headers: response.headers, body: await response.json() }
  }
}
