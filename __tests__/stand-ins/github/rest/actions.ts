import { Readable } from 'node:stream'
import { found, Refusal } from '../errors.js'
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
}
