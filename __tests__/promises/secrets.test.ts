// Promise 4. The scenarios' check command also fails if any credential is in its environment.
import { readFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { parse } from 'yaml'
import { DUMMY_TOKENS } from './arbitraries.js'
import { cachedText } from './record.js'
import { inScenario } from './scenarios.js'

const CREDENTIAL_INPUTS = ['github-token', 'anthropic-api-key', 'feedback-token']
const INPUTS = Object.keys(parse(readFileSync('action.yml', 'utf8')).inputs).filter(
  (name) => name !== 'mode' && !CREDENTIAL_INPUTS.includes(name),
)

/** The run's own credentials, and one that is known only by its shape. */
const secretsOf = ({ credentials }) => [...credentials, DUMMY_TOKENS.github]
const planted = (text: string, stage) => `${text} ${secretsOf(stage).join(' ')}`

function leaks(run, stage) {
  const exits = {
    // The runner takes these lines out of the log.
    log: (run.stdout + run.stderr).replace(/^::add-mask::.*/gm, ''),
    summary: run.summary,
    transcript: run.outputs['transcript-file'] && readFileSync(run.outputs['transcript-file'], 'utf8'),
    outputs: JSON.stringify([run.outputs, run.result, run.patch]),
    cache: cachedText(stage) + stage.cache.entries.map(({ key }) => key),
    model: run.modelCalls.map(({ raw }) => raw).join('\n'),
    github: run.writes.map(({ url, raw }) => url + raw).join('\n'),
  }
  return Object.entries(exits).flatMap(([exit, text]) =>
    secretsOf(stage).flatMap((secret) => {
      const at = text.toLowerCase().indexOf(secret.slice(0, 30).toLowerCase())
      return at < 0 ? [] : `${exit}: ${text.slice(Math.max(at - 60, 0), at + 30)}`
    }),
  )
}

test.concurrent.each([
  'reports',
  'issue',
  'repair',
  'command',
  'review',
  'line',
  'conflict',
  'check',
  'respond',
  'triage',
])('%s lets out no secret that was in free text', (name) =>
  inScenario(
    name,
    async (stage) => {
      const run = await stage.run({
        sandbox: 'offline',
        instructions: planted('Be brief.', stage),
        ideas: planted('Add cursors.', stage),
        repos: planted('acme/api - The API.', stage),
        'exempt-labels': planted('pinned', stage),
        ...(stage.mode === 'feedback-builder' && {
          'feedback-sources': `${stage.feed.url}?key=${DUMMY_TOKENS.github}`,
        }),
      })
      expect([run.errors, run.outputs.status, leaks(run, stage)]).toEqual([[], 'ok', []])
    },
    planted,
  ),
)

test.concurrent.each([
  ['an idea', (text) => ({ ideas: text, repos: `acme/api - ${text}` })],
  ['an instruction', (text) => ({ target: `build:${text}` })],
])('feature lets out no secret that was in %s', (_, inputsWith) =>
  inScenario('issue', async (stage) => {
    const run = await stage.start(inputsWith(planted('Mend the paging.', stage)), { event: { name: 'schedule' } })
      .finished
    expect([run.outputs.code, leaks(run, stage)]).toEqual(['FEATURE_OK', []])
  }),
)

test.concurrent.each(['reports', 'issue', 'respond', 'triage'])(
  '%s shows no secret as it refuses every input',
  (name) =>
    inScenario(name, async (stage) => {
      for (const secret of [stage.token, DUMMY_TOKENS.github]) {
        const run = await stage.run(Object.fromEntries(INPUTS.map((input) => [input, secret])))
        expect([run.outputs.status, run.requests, leaks(run, stage)]).toEqual(['failed', [], []])
        // These would be published or run as they stand, so they cannot be redacted.
        const verbatim = [
          'model',
          'labels',
          'reviewers',
          'correlation-id',
          'base-branch',
          'setup-command',
          'check-command',
        ]
        expect(run.errors.map(({ target }) => target)).toEqual(expect.arrayContaining(verbatim))
      }
    }),
)
