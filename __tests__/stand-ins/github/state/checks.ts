import type { Repo } from './repo.js'
import { asFields, hide } from './values.js'

interface SuiteOptions {
  /** The App's slug. Only `github-actions` has workflows and job logs. */
  app?: string
  /** No token but its own may see such an App. */
  privateApp?: boolean
  workflow?: string
  runId?: number
  event?: string
  awaitingApproval?: boolean
}

export interface CheckRunOptions extends SuiteOptions {
  name: string
  /** In either letter case. With none the run is in progress. */
  conclusion?: string
  status?: string
  required?: boolean
  /** A function gives the chunks of a log too large to hold. With none the log has expired. */
  log?: string | Buffer | (() => Iterable<string | Buffer>)
  title?: string
  summary?: string
}

const PASSING = ['SUCCESS', 'NEUTRAL', 'SKIPPED']
const lastOfEach = (items, name: string) => [...new Map(items.map((item) => [item[name], item])).values()]

/** The runs that count: a re-run replaces its predecessor. */
export const latestRuns = (suite) => lastOfEach(suite.runs, 'name')

/** Null until every run has ended. */
export function conclusionOf(suite) {
  if (suite.awaitingApproval) return 'ACTION_REQUIRED'
  const runs = latestRuns(suite)
  if (runs.length === 0 || runs.some((run) => !run.conclusion)) return null
  return runs.find((run) => !PASSING.includes(run.conclusion))?.conclusion ?? 'SUCCESS'
}

/** One repo's check suites (which double as workflow runs), check runs and commit statuses. */
export class Checks {
  suites = []
  statuses = []

  constructor(private readonly repo: Repo) {}

  suite(sha: string, options: SuiteOptions = {}) {
    const { app = 'github-actions', workflow = 'CI', runId, event = 'pull_request', awaitingApproval = false } = options
    const wanted = { sha, app, workflow: app === 'github-actions' ? workflow : null, event, awaitingApproval }
    const matches = (suite) => Object.entries({ ...wanted, ...asFields({ runId }) }).every(([k, v]) => suite[k] === v)
    const known = this.suites.find(matches)
    if (known) return known
    const suite = this.repo.world.register('CheckSuite', { ...wanted, privateApp: options.privateApp, runs: [] })
    hide(suite, { repo: this.repo })
    this.suites.push(suite)
    return Object.assign(suite, { runId: runId ?? suite.id + 1_000_000 })
  }

  addRun(sha: string, options: CheckRunOptions) {
    const suite = this.suite(sha, options)
    const conclusion = options.conclusion?.toUpperCase() ?? null
    const status = options.status?.toUpperCase() ?? (conclusion ? 'COMPLETED' : 'IN_PROGRESS')
    const run = this.repo.world.register('CheckRun', { required: false, ...asFields(options), conclusion, status })
    hide(run, { suite, repo: this.repo })
    suite.runs.push(run)
    const page = suite.workflow ? `actions/runs/${suite.runId}/job` : 'runs'
    return Object.assign(run, { url: `${this.repo.url}/${page}/${run.id}` })
  }

  addStatus(sha: string, options: { context: string; state: string; description?: string; required?: boolean }) {
    const fields = { required: false, ...asFields(options), sha, state: options.state.toUpperCase() }
    const status = this.repo.world.register('StatusContext', fields)
    hide(status, { repo: this.repo })
    this.statuses.push(status)
    return status
  }

  suitesOf(sha: string) {
    return this.suites.filter((suite) => suite.sha === sha)
  }

  contextsOf(sha: string) {
    const statuses = this.statuses.filter((status) => status.sha === sha)
    return [...this.suitesOf(sha).flatMap(latestRuns), ...lastOfEach(statuses, 'context')]
  }
}
