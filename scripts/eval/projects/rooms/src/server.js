import { createServer } from 'node:http'
import { text } from 'node:stream/consumers'
import { createApp } from './app.js'

const handle = createApp()

createServer(async (request, response) => {
  try {
    const sent = JSON.parse((await text(request)) || '{}')
    const { status, body } = handle(request.method, request.url, request.headers['x-user'], sent)
    response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body))
  } catch (error) {
    response.writeHead(error instanceof SyntaxError ? 400 : 500).end()
  }
}).listen(process.env.PORT ?? 3000, '127.0.0.1')
