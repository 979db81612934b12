import { Readable } from 'node:stream'
import { found, Refusal } from '../errors.js'
import { outcomeOf } from '../state/checks.js'
import type { World } from '../state/world.js'
import { numberedPage } from './paging.js'

export const DOWNLOADS = '/_downloads/'

/** Where a job's log redirects to. It needs no token. */
export function answerDownload(world: World, path: string) {
  const log = found(world.nodes.get(path.slice(DOWNLOADS.length))?.log)
  return {
    status: 200,
    headers: { 'content-type': 'text/plain' },
    body: Readable.from(typeof log === 'function' ? log() : [log]),
  }
}

function runShape(suite) {
  const { status, conclusion } = outcomeOf(suite)
  return {
    id: suite.runId,
    name: suite.workflow,
    event: suite.event,
    head_sha: suite.sha,
    check_suite_id: suite.id,
    status: status.toLowerCase(),
    conclusion: conclusion?.toLowerCase() ?? null,
    created_at: suite.createdAt,
    html_url: `${suite.repo.url}/actions/runs/${suite.runId}`,
  }
}

const workflowRuns = (repo) => repo.checks.suites.filter((suite) => suite.workflow)

export const actionRoutes = {
  'GET /repos/{owner}/{repo}/actions/jobs/{job_id}/logs': {
    needs: 'actions:read',
    answer({ world, repo, params }) {
      const jobs = workflowRuns(repo).flatMap((suite) => suite.runs)
      const job = found(jobs.find(({ id, conclusion }) => id === Number(params.job_id) && conclusion))
      if (job.log === undefined) throw new Refusal(410, 'Gone')
      return { status: 302, headers: { location: world.serverUrl + DOWNLOADS + job.nodeId } }
    },
  },
  'GET /repos/{owner}/{repo}/actions/runs/{run_id}/jobs': {
    needs: 'actions:read',
    answer(call) {
      const { runs } = found(workflowRuns(call.repo).find(({ runId }) => runId === Number(call.params.run_id)))
      const jobs = runs.map(({ id, name, status, runner = null }) => ({
        id,
        name,
        status: status.toLowerCase(),
        runner_name: runner,
      }))
      const { headers, body } = numberedPage(call, jobs)
      return { headers, body: { total_count: jobs.length, jobs: body } }
    },
  },
  'GET /repos/{owner}/{repo}/actions/runs': {
    needs: 'actions:read',
    query: ['head_sha', 'status', 'event', 'exclude_pull_requests'],
    answer(call) {
      const { head_sha, status, event } = call.query
      const runs = workflowRuns(call.repo)
        .map(runShape)
        .filter((run) => (!head_sha || run.head_sha === head_sha) && (!event || run.event === event))
        .filter((run) => !status || run.status === status || run.conclusion === status)
      const { headers, body } = numberedPage(call, runs.reverse())
      return { headers, body: { total_count: runs.length, workflow_runs: body } }
    },
  },
}
