import { expect, test } from 'vitest'
import { ModelError } from '../../src/agent/errors.js'
import { halt, meaningOf } from '../../src/change/outcome.js'
import { workThrough } from '../../src/change/queue.js'
import { Stopped, TimeUp } from '../../src/core/errors.js'
import { GitHubError } from '../../src/github/client/errors.js'

const failed = (error, more = {}) => halt('failed', '', { error, spent: 'most', ...more })
const refusal = new GitHubError('', 422)

test.each([
  ['running out of money', failed(new ModelError('', 'budget')), 'one', 'run'],
  ['running out of what others left', failed(new ModelError('', 'budget'), { spent: 'some' }), undefined, 'run'],
  ['running out of time', failed(new TimeUp()), 'one', 'run'],
  ['a cancelled job', failed(new Stopped()), undefined, 'run'],
  ["an outage of the model's service", failed(new ModelError('', 'service')), undefined, 'run'],
  ['a refusal by the model', failed(new ModelError('', 'reply')), 'one', undefined],
  ['a push that is refused', failed(refusal, { patchFile: 'change.patch' }), 'one', 'repo'],
  ['a read that is refused', failed(refusal), undefined, 'repo'],
  ['a race that was lost', halt('covered', ''), undefined, undefined],
  ['declined work that the model offers again', halt('declined', '', { repeated: true }), 'all', undefined],
])('what %s means', (_, outcome, uses, stops) => {
  expect([meaningOf(outcome).uses, meaningOf(outcome).stops]).toEqual([uses, stops])
})

test.each([
  [halt('checks-failed', ''), 'first picked asked other', ''],
  [halt('capped', ''), 'first asked other', ''],
  [halt('blocked', ''), 'first other', ''],
  [failed(new Stopped()), 'first', 'picked asked other'],
])('after %j the queue goes on with "%s"', async (outcome, built, left) => {
  const jobs = [
    { name: 'first', repo: 'a/a', selfPicked: true },
    { name: 'picked', repo: 'a/a', selfPicked: true },
    { name: 'asked', repo: 'a/a', selfPicked: false },
    { name: 'other', repo: 'b/b', selfPicked: true },
  ]
  const build = async ({ name }) => ({ outcome: name === 'first' ? outcome : halt('covered', '') })
  const released = []
  const { done, unreached } = await workThrough({ jobs, build }, { release: async (repo) => void released.push(repo) })
  const names = (list) => [...list].map(({ name }) => name).join(' ')
  expect([names(done.keys()), names(unreached), released]).toEqual([built, left, left ? [] : ['a/a']])
})
