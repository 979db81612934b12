const STATUSES = ['succeeded', 'failed', 'running', 'cancelled']
const JOBS = ['import', 'reindex', 'export']
const DEFAULT_LIMIT = 20
const MAX_LIMIT = 100

const problem = (status, error) => ({ status, body: { error } })

export function sampleRuns(count = 45) {
  return Array.from({ length: count }, (_, index) => ({
    id: index + 1,
    job: JOBS[index % JOBS.length],
    status: STATUSES[index % STATUSES.length],
  }))
}

export function listRuns(runs, query) {
  const status = query.get('status')
  const limit = Number(query.get('limit') ?? DEFAULT_LIMIT)
  const offset = Number(query.get('offset') ?? 0)
  if (status && !STATUSES.includes(status)) return problem(400, `status must be one of ${STATUSES.join(', ')}`)
  if (!Number.isInteger(limit) || limit < 1 || limit > MAX_LIMIT) return problem(400, `limit must be 1 to ${MAX_LIMIT}`)
  if (!Number.isInteger(offset) || offset < 0) return problem(400, 'offset must be 0 or more')

  const matching = status ? runs.filter((run) => run.status === status) : runs
  return { status: 200, body: { runs: matching.slice(offset, limit), total: matching.length } }
}

export function getRun(runs, id) {
  const run = runs.find((candidate) => candidate.id === id)
  return run ? { status: 200, body: run } : problem(404, `No run ${id}`)
}

export function cancelRun(runs, id) {
  const found = getRun(runs, id)
  if (found.status !== 200) return found
  if (found.body.status !== 'running') return problem(409, `Run ${id} has already ended`)
  found.body.status = 'cancelled'
  return found
}
