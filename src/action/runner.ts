import { readFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import type { Repo } from '../core/repo.js'
import { type Event, parseEvent } from './event.js'

export type Environment = Readonly<Record<string, string | undefined>>

/** What the runner tells an action about the job. */
export interface Runner {
  repo: Repo
  serverUrl: string
  apiUrl: string
  workspace: string
  temp: string
  runId: string
  runAttempt: string
  job: string
  /** The full ref that the workflow runs on, such as `refs/heads/main`. */
  ref: string
  actor: string
  event: Event
  env: Environment
}

export function readRunner(): Runner {
  const env = { ...process.env }
  const url = (value: string | undefined, fallback: string): string => (value || fallback).replace(/\/$/, '')
  return {
    repo: env.GITHUB_REPOSITORY ?? '',
    serverUrl: url(env.GITHUB_SERVER_URL, 'https://github.com'),
    apiUrl: url(env.GITHUB_API_URL, 'https://api.github.com'),
    workspace: env.GITHUB_WORKSPACE || process.cwd(),
    temp: env.RUNNER_TEMP || tmpdir(),
    runId: env.GITHUB_RUN_ID ?? '0',
    runAttempt: env.GITHUB_RUN_ATTEMPT ?? '1',
    job: env.GITHUB_JOB ?? '',
    ref: env.GITHUB_REF ?? '',
    actor: env.GITHUB_ACTOR ?? '',
    event: parseEvent(
      env.GITHUB_EVENT_NAME || 'workflow_dispatch',
      env.GITHUB_EVENT_PATH ? JSON.parse(readFileSync(env.GITHUB_EVENT_PATH, 'utf8')) : {},
    ),
    env,
  }
}
