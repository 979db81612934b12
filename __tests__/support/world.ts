import { startCache } from '../stand-ins/cache.js'
import { type GitHubOptions, startGitHub } from '../stand-ins/github/index.js'
import type { RepoOptions } from '../stand-ins/github/state/repo.js'
import type { TokenOptions } from '../stand-ins/github/state/token.js'
import { type Script, startModel } from '../stand-ins/model/index.js'
import { type ActionOptions, startAction } from '../stand-ins/runner.js'

import { looked } from './sample.js'

export interface WorldOptions {
  /** The repo that the workflow runs in. */
  name?: string
  repo?: RepoOptions
  token?: TokenOptions
  github?: GitHubOptions
  script?: Script
  /** Plays the model that checks a `red-green` proof. Left out, it finds no fault. */
  secondLook?: Script
  model?: Parameters<typeof startModel>[1]
  /** Given to every run, under the run's own. */
  inputs?: ActionOptions['inputs']
}

const unscripted: Script = () => {
  throw new Error('the model was not expected to be called')
}

/** GitHub with one repo, a model and a cache, and a way to run dist/ against them. */
export async function startWorld(options: WorldOptions = {}) {
  const { name = 'acme/api', script = unscripted, secondLook = () => looked() } = options
  const [github, model, cache] = await Promise.all([
    startGitHub(options.github),
    startModel(script, options.model),
    startCache(),
  ])
  // Tests swap the script between runs, and few of them are about the second look.
  let own = script
  const withSecondLook = (rest: Script) => (request) =>
    (request.tools.at(-1) === 'second_look' ? secondLook : rest)(request)
  Object.defineProperty(model, 'script', {
    get: () => withSecondLook(own),
    set: (next) => {
      own = next
    },
  })
  const repo = github.addRepo(name, options.repo)
  const token = github.addToken(options.token)
  const cleanUps = new Set<() => void>()

  function start(inputs: ActionOptions['inputs'] = {}, more: Partial<ActionOptions> = {}) {
    const before = { github: github.requests.length, model: model.requests.length }
    const action = startAction({
      repository: name,
      github,
      ...more,
      inputs: { 'github-token': token, 'anthropic-api-key': model.apiKey, ...options.inputs, ...inputs },
      env: { ...model.env, ...cache.env('v1'), ...more.env },
    })
    // What the stand-ins saw while this run lasted.
    const finished = action.finished.then((run) => {
      cleanUps.add(run.cleanUp)
      const requests = github.requests.slice(before.github)
      return {
        ...run,
        requests,
        writes: requests.filter(({ write }) => write),
        cloned: requests.some(({ operation }) => operation === 'git-upload-pack'),
        modelCalls: model.requests.slice(before.model),
      }
    })
    return { ...action, finished }
  }

  return {
    github,
    model,
    cache,
    repo,
    token,
    start,
    run: (...args: Parameters<typeof start>) => start(...args).finished,
    violations: () => [...github.violations, ...model.violations],
    async close() {
      await Promise.all([github.close(), model.close(), cache.close()])
      for (const cleanUp of cleanUps) cleanUp()
    },
  }
}

export type World = Awaited<ReturnType<typeof startWorld>>
export type Run = Awaited<ReturnType<World['run']>>
