import { createHash, timingSafeEqual } from 'node:crypto'

const KINDS = ['bug', 'missing_feature', 'confusing', 'other']
const MAX_LENGTHS = { kind: 20, title: 200, body: 4000, endpoint: 200, expected: 1000, actual: 1000, agent: 100 }
const MAX_REPORT_BYTES = 32 * 1024
const MAX_OUTCOMES_BYTES = 16 * 1024 * 1024

const sha256 = (text) => createHash('sha256').update(text).digest()
const refusal = (status, message, headers) => Object.assign(new Error(message), { status, headers })

function requireToken(request, token) {
  // Hashing gives both sides the equal length that a constant-time comparison needs.
  if (token && timingSafeEqual(sha256(request.headers.authorization ?? ''), sha256(`Bearer ${token}`))) return
  throw refusal(401, 'A valid bearer token is required', { 'www-authenticate': 'Bearer' })
}

async function readJson(request, maxBytes) {
  const chunks = []
  let size = 0
  for await (const chunk of request.iterator({ destroyOnReturn: false })) {
    size += chunk.length
    if (size > maxBytes) throw refusal(413, `Send at most ${maxBytes} bytes`, { connection: 'close' })
    chunks.push(chunk)
  }
  try {
    return JSON.parse(Buffer.concat(chunks).toString())
  } catch {
    throw refusal(400, 'The body must be JSON')
  }
}

/** Keeps the known fields only, so that a caller cannot set its report's id, count or status. */
function validate(input) {
  const report = { kind: 'other' }
  for (const [field, maxLength] of Object.entries(MAX_LENGTHS)) {
    const value = input?.[field] ?? ''
    if (typeof value !== 'string' || value.length > maxLength) {
      throw refusal(400, `${field} must be a string of at most ${maxLength} characters`)
    }
    if (value.trim()) report[field] = value.trim()
  }
  if (!report.title) throw refusal(400, 'title is required')
  if (!KINDS.includes(report.kind)) throw refusal(400, `kind must be one of ${KINDS.join(', ')}`)
  return report
}

/**
 * A node:http handler for /feedback and the paths under it. Anyone may POST a report, and ask after it by its id.
 * GET lists them, and needs `token` if one is given. Only `outcomesToken` may say what became of them.
 * Reports are kept in memory. Put a rate limit in front of it.
 */
export function createFeedbackHandler({ token, outcomesToken, maxReports = 1000, pageSize = 100 } = {}) {
  // Least recently reported first, which is the order of eviction.
  const reports = new Map()

  async function record(request) {
    const report = validate(await readJson(request, MAX_REPORT_BYTES))
    // An id made from the content stays the same after a restart, and never comes to mean another report.
    const id = sha256(JSON.stringify(report)).toString('hex').slice(0, 16)
    const stored = reports.get(id) ?? { id, ...report, count: 0, status: 'open', created_at: new Date().toISOString() }
    stored.count++
    reports.delete(id)
    reports.set(id, stored)
    if (reports.size > maxReports) reports.delete(reports.keys().next().value)
    return { status: stored.count === 1 ? 201 : 200, body: { id, count: stored.count } }
  }

  function list(request) {
    if (token) requireToken(request, token)
    // Paging by id skips nothing when reports come and go between pages.
    const after = new URLSearchParams(request.url.split('?')[1]).get('after') ?? ''
    const ids = [...reports.keys()].filter((id) => id > after).sort()
    const headers = ids.length > pageSize ? { link: `<?after=${ids[pageSize - 1]}>; rel="next"` } : {}
    return { status: 200, headers, body: { items: ids.slice(0, pageSize).map((id) => reports.get(id)) } }
  }

  /** Takes feedback-builder's result file. */
  async function takeOutcomes(request) {
    requireToken(request, outcomesToken)
    const result = await readJson(request, MAX_OUTCOMES_BYTES)
    if (!Array.isArray(result?.reports)) throw refusal(400, 'reports must be a list')
    const judged = result.reports.filter((entry) => entry?.verdict && reports.has(entry.id))
    for (const { id, verdict, note, pr, pr_state } of judged) {
      // Whoever sent an unsafe report is not told what gave it away.
      if (verdict === 'UNSAFE') continue
      const report = reports.get(id)
      // With a public repo, the note on a private report comes only once.
      const earlier = report.outcome?.verdict === verdict ? report.outcome.note : null
      report.outcome = { verdict, note: note ?? earlier, pr, pr_state }
    }
    return { status: 200, body: { taken: judged.length } }
  }

  function show(id) {
    if (!reports.has(id)) throw refusal(404, 'No such report')
    const { count, outcome = null } = reports.get(id)
    return { status: 200, body: { id, count, outcome } }
  }

  async function answer(request) {
    const [, below] = /\/feedback\/([^/?]+)/.exec(request.url.split('?')[0]) ?? []
    if (below === 'outcomes' && request.method === 'POST') return takeOutcomes(request)
    if (below && request.method === 'GET') return show(below)
    if (below) throw refusal(405, 'Use GET', { allow: 'GET' })
    if (request.method === 'POST') return record(request)
    if (request.method === 'GET') return list(request)
    throw refusal(405, 'Use GET or POST', { allow: 'GET, POST' })
  }

  return async (request, response) => {
    const { status, headers, body } = await answer(request).catch((error) => ({
      status: error.status ?? 500,
      headers: error.headers,
      body: { error: error.status ? error.message : 'Internal error' },
    }))
    response.writeHead(status, { ...headers, 'content-type': 'application/json' })
    response.end(JSON.stringify(body))
  }
}
