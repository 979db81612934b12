// `notify` is set once for each new cause that holds work up.
import { expect, test } from 'vitest'
import { halt, haltOnError } from '../../src/change/outcome.js'
import { Stopped } from '../../src/core/errors.js'
import { digest } from '../../src/core/text/text.js'
import * as feature from '../../src/modes/feature/state.js'
import { noteTrouble } from '../../src/modes/feedback-builder/report/obstacles.js'
import * as feedbackBuilder from '../../src/modes/feedback-builder/state.js'
import { noteObstacles, obstaclesAmong } from '../../src/modes/obstacles.js'

const API = 'acme/api'
const met = (...causes: string[]) => causes.map((cause) => ({ target: API, cause, message: '' }))

test('a problem is an obstacle even beside a pull request, and a question or a cancelled job is none', () => {
  const outcomes = [halt('checks-failed', ''), halt('needs-info', ''), haltOnError(new Stopped('')), { kind: 'opened' }]
  expect(obstaclesAmong(API, outcomes)).toEqual(met('checks-failed'))
})

test('a cause is new until it is told, and again once a run has got past it', () => {
  const state = {}
  const night = (tried, ...causes) => noteObstacles(state, tried, met(...causes)).map(({ cause }) => cause)
  expect(night([API], 'blocked')).toEqual(['blocked'])
  expect(night(['acme/web'])).toEqual([])
  expect(night([API], 'blocked', 'budget')).toEqual(['budget'])
  expect(night(['Acme/API'])).toEqual([])
  expect(night([API], 'blocked')).toEqual(['blocked'])
})

test('what feature has stored is not told again', () => {
  const stored = { version: 2, attempts: [], waiting: [], stuck: { [digest(API, '')]: ['blocked'] } }
  expect(noteObstacles(feature.stateSchema.parse(stored), [API], met('blocked', 'time'))).toEqual(met('time'))
})

test("feedback-builder's older list of hashes is not told again, on the next night or the one after", () => {
  const stored = { version: 2, attempts: [], clusters: [], failing: [digest('Reports.csv'), digest(API, 'blocked')] }
  const feeds = [{ source: { name: 'Reports.csv', repo: API }, error: 'There is no such file.' }]
  const state = feedbackBuilder.stateSchema.parse(stored)
  const nights = [met('blocked'), met('blocked'), met('budget')]
  expect(nights.map((obstacles) => noteTrouble(feeds, obstacles, state))).toEqual([false, false, true])
  expect(noteTrouble(feeds, met('budget'), feedbackBuilder.stateSchema.parse(stored))).toBe(true)
})
