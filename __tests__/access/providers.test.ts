import { cpSync, readdirSync, readFileSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { modelAccess } from '../../src/action/model-access.js'
import { problems, verdictsOf } from '../feedback-builder/setup.js'
import { leaked, providerWorld, scratchFolder } from './setup.js'

const SDK_MARKS = {
  bedrock: /AnthropicBedrock\/JS|AWS_WEB_IDENTITY_TOKEN_FILE/,
  vertex: /AnthropicVertex\/JS|GOOGLE_APPLICATION_CREDENTIALS/,
  foundry: /AnthropicFoundry\/JS/,
}

/** A copy of dist/ without any file that holds another provider's SDK, so that loading one would crash the run. */
function distOnlyFor(way: string) {
  const folder = scratchFolder()
  cpSync('dist', folder, { recursive: true })
  const scripts = readdirSync('dist').filter((name) => name.endsWith('.js'))
  const sources = scripts.map((name) => ({ name, text: readFileSync(join('dist', name), 'utf8') }))
  for (const [provider, mark] of Object.entries(SDK_MARKS)) {
    const files = sources.filter(({ text }) => mark.test(text))
    expect(files.length).toBeGreaterThan(0)
    if (!way.startsWith(provider)) for (const { name } of files) rmSync(join(folder, name))
  }
  return join(folder, 'index.js')
}

test.each([
  ['gateway', 'claude-sonnet-5-6'],
  ['keyless', 'claude-sonnet-5-6'],
  ['bedrock session', 'eu.anthropic.claude-sonnet-5-6'],
  ['bedrock key', 'global.anthropic.claude-sonnet-5-6'],
  ['vertex', 'claude-sonnet-5-6'],
  ['foundry key', 'claude-sonnet-5-6'],
  ['foundry token', 'claude-sonnet-5-6'],
])('%s judges a report with %s, cached, and loads no other SDK', async (way, id) => {
  const world = await providerWorld(way)
  const run = await world.run({ effort: 'low' }, { entry: distOnlyFor(way) })

  expect([problems(run), world.front.refusals]).toEqual(['', []])
  expect(verdictsOf(run)).toEqual({ paging: 'BUILD' })
  const last = run.modelCalls.at(-1)
  expect(last.body).toMatchObject({ model: id, output_config: { effort: 'low' } })
  expect(last.cachedBytes).toBeGreaterThan(0)
  expect(last.lastUserText).toContain('items.slice(offset, limit)')
  expect(Number(run.outputs['cost-usd'])).toBeGreaterThan(0)
  expect(run.log).toContain('sending request')
  expect(leaked(run, world.credentials())).toEqual([])
  if (way === 'keyless') expect(world.identity.issued.length).toBeGreaterThan(1)
})

test.each([
  ['gateway', 401, 'Check anthropic-api-key'],
  ['keyless', 401, 'Check federation-rule-id and organization-id'],
  ['bedrock role', 403, 'bedrock:InvokeModelWithResponseStream'],
  ['vertex', 403, 'roles/aiplatform.user'],
  ['foundry key', 401, 'Check ANTHROPIC_FOUNDRY_API_KEY'],
])('when %s answers %i and quotes the credentials, the run shows the fix and not them', async (way, status, fix) => {
  const world = await providerWorld(way)
  world.front.intercept(({ raw, headers }) => {
    const sent = world.credentials().filter((secret) => JSON.stringify(headers).includes(secret))
    return raw.includes('max_tokens') && { status, body: { error: { message: `Refused ${sent.join(' and ')}` } } }
  })
  const run = await world.run()

  expect(run.outputs.status).toBe('failed')
  expect(problems(run)).toContain('Refused [redacted]')
  expect(problems(run)).toContain(fix)
  expect(leaked(run, world.credentials())).toEqual([])
})

test.each([
  ['keyless', { 'federation-rule-id': 'fdrl_other' }, {}, /status 401.*Check federation-rule-id/s],
  ['keyless', {}, { ACTIONS_ID_TOKEN_REQUEST_TOKEN: 'expired' }, /^Signing in to the model failed.*ID Token/s],
  ['bedrock key', {}, { AWS_BEARER_TOKEN_BEDROCK: '' }, /^Signing in.*aws-actions\/configure-aws-credentials/s],
  ['bedrock key', { model: 'anthropic.claude-sonnet-5-6' }, {}, /is a model id that this account can use/],
  ['vertex', {}, { GOOGLE_APPLICATION_CREDENTIALS: '' }, /^Signing in.*google-github-actions\/auth/s],
])('%s with %o %o fails before any spend', async (way, inputs, env, message) => {
  const world = await providerWorld(way)
  const run = await world.run(inputs, { env })

  expect(problems(run)).toMatch(message)
  expect([run.outputs.status, run.outputs['cost-usd'], run.modelCalls]).toEqual(['failed', '0', []])
  expect(world.front.requests.length + world.identity.refusals.length).toBeLessThanOrEqual(1)
  expect(leaked(run, world.credentials())).toEqual([])
})

const KEYLESS = { 'federation-rule-id': 'fdrl_01', 'organization-id': 'org-01' }
const complaints = (inputs, env, required) =>
  modelAccess(env, required)
    .safeParse(inputs)
    .error?.issues.map(({ message }) => message)

test.each([
  [{}, ['store an Anthropic API key']],
  [KEYLESS, ['id-token: write']],
  [{ 'organization-id': 'org-01' }, ['beside organization-id']],
  [{ provider: 'bedrock' }, ['AWS_REGION']],
  [{ provider: 'vertex' }, ['CLOUD_ML_REGION', 'ANTHROPIC_VERTEX_PROJECT_ID']],
  [{ provider: 'foundry' }, ['ANTHROPIC_FOUNDRY_RESOURCE', 'ANTHROPIC_FOUNDRY_API_KEY']],
])('%o names all that is missing, unless the mode can do without a model', (inputs, fixes) => {
  expect(complaints(inputs, {}, true)).toEqual(fixes.map((fix) => expect.stringContaining(fix)))
  expect(modelAccess({}, false).parse(inputs)).toBeUndefined()
})

test.each([
  [{ 'anthropic-api-key': 'sk-ant-oat01-abc' }, {}, 'subscription token'],
  [{ ...KEYLESS, 'anthropic-api-key': 'key' }, {}, 'not both'],
  [{}, { ANTHROPIC_BASE_URL: 'llm.acme.test' }, 'must start with https://'],
  [{}, { ANTHROPIC_BASE_URL: 'https://user:word@llm.acme.test' }, 'no user name or password'],
  [{ provider: 'foundry' }, { ANTHROPIC_FOUNDRY_RESOURCE: 'https://acme.test' }, 'takes a name'],
])('%o with %o is refused in every mode', (inputs, env, fix) => {
  expect(complaints(inputs, env, false)).toEqual([expect.stringContaining(fix)])
})

test("a Foundry resource's name gives its address, and AWS_DEFAULT_REGION serves as the region", () => {
  const env = { ANTHROPIC_FOUNDRY_RESOURCE: 'acme', ANTHROPIC_FOUNDRY_API_KEY: 'key', AWS_DEFAULT_REGION: 'eu-west-1' }
  const read = (provider) => modelAccess(env, true).parse({ provider })
  expect(read('foundry').baseUrl).toBe('https://acme.services.ai.azure.com/anthropic')
  expect(read('bedrock').region).toBe('eu-west-1')
})
