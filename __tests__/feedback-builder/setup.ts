import { onTestFinished } from 'vitest'
import { startFeed } from '../stand-ins/feed.js'
import { INSTANT_COMMANDS, SAMPLE_FILES } from '../support/sample.js'
import { testWorld } from '../support/test-world.js'
import { model, report } from './script.js'

export * from './script.js'

export async function feedbackWorld({
  items = [report(1)],
  feedOptions = {},
  files = {},
  scripts = {},
  ...options
} = {}) {
  const feed = await startFeed(items, feedOptions)
  onTestFinished(() => feed.close())
  const world = await testWorld({
    ...options,
    script: model(scripts),
    repo: { files: { ...SAMPLE_FILES, ...files }, ...options.repo },
    inputs: { mode: 'feedback-builder', 'feedback-sources': feed.url, ...INSTANT_COMMANDS, ...options.inputs },
  })
  return { ...world, feed }
}

export const verdictsOf = ({ result }) =>
  Object.fromEntries(result.clusters.map(({ slug, verdict }) => [slug, verdict]))
export const callsTo = ({ modelCalls }, tool) => modelCalls.filter(({ tools }) => tools.at(-1) === tool)
export const problems = ({ errors }) => errors.map(({ message }) => message).join('\n')
