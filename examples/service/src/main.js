import { createApp } from './app.js'

const { PORT, HOST, FEEDBACK_TOKEN, OUTCOMES_TOKEN } = process.env
const host = HOST || '127.0.0.1'
const server = createApp({ feedbackToken: FEEDBACK_TOKEN, outcomesToken: OUTCOMES_TOKEN })

server.listen(Number(PORT || 3000), host, () => console.log(`Listening on http://${host}:${server.address().port}`))
