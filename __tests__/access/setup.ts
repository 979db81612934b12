import { mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { onTestFinished } from 'vitest'
import { feedbackWorld } from '../feedback-builder/setup.js'
import { FEDERATION, startFederation, startFoundry, startGateway } from '../stand-ins/providers/anthropic.js'
import { AWS_REGION, startBedrock } from '../stand-ins/providers/bedrock.js'
import { startIdentity } from '../stand-ins/providers/identity.js'
import { GOOGLE_POOL, startVertex } from '../stand-ins/providers/vertex.js'

/** Without these, a cloud SDK that finds no credentials asks the machine's metadata service. */
const NO_METADATA = { AWS_EC2_METADATA_DISABLED: 'true', METADATA_SERVER_DETECTION: 'none' }

export function scratchFolder() {
  const folder = mkdtempSync(join(tmpdir(), 'access-'))
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }))
  return folder
}

function fileWith(content: string) {
  const file = join(scratchFolder(), 'credentials')
  writeFileSync(file, content)
  return file
}

const aws = (url) => ({ AWS_REGION, ANTHROPIC_BEDROCK_BASE_URL: url, AWS_ENDPOINT_URL: url })

/** Each way to sign in: its stand-in, and the step's settings given the addresses of that and the identity service. */
export const WAYS = {
  gateway: {
    start: startGateway,
    step: ({ url, front }) => ({
      env: {
        ANTHROPIC_BASE_URL: `${url}/llm/v1/`,
        ANTHROPIC_AUTH_TOKEN: `${front.tokens[0]}\n`,
        ANTHROPIC_CUSTOM_HEADERS: `X-Team: offset\r\nX-Tenant-Key: ${front.tokens[1]}\n`,
      },
    }),
  },
  keyless: {
    start: startFederation,
    step: ({ url, identity, identityUrl }) => ({
      inputs: { 'federation-rule-id': FEDERATION.federation_rule_id, 'organization-id': FEDERATION.organization_id },
      env: {
        ANTHROPIC_BASE_URL: `${url}/`,
        ANTHROPIC_WORKSPACE_ID: FEDERATION.workspace_id,
        ACTIONS_ID_TOKEN_REQUEST_URL: `${identityUrl}/token?api-version=2.0`,
        ACTIONS_ID_TOKEN_REQUEST_TOKEN: identity.requestToken,
      },
    }),
  },
  'bedrock role': {
    start: startBedrock,
    step: ({ url, identity }) => ({
      inputs: { provider: 'bedrock' },
      env: {
        ...aws(url),
        AWS_ROLE_ARN: 'arn:aws:iam::123456789012:role/feedback',
        AWS_WEB_IDENTITY_TOKEN_FILE: fileWith(identity.issue('sts.amazonaws.com')),
      },
    }),
  },
  'bedrock session': {
    start: startBedrock,
    step: ({ url, front: { accessKeyId, tokens } }) => ({
      inputs: { provider: 'bedrock', model: 'eu.anthropic.claude-sonnet-5-6' },
      env: {
        ...aws(url),
        AWS_ACCESS_KEY_ID: accessKeyId,
        AWS_SECRET_ACCESS_KEY: tokens[0],
        AWS_SESSION_TOKEN: tokens[1],
      },
    }),
  },
  'bedrock key': {
    start: startBedrock,
    step: ({ url, front }) => ({
      inputs: { provider: 'bedrock' },
      env: { ...aws(url), AWS_BEARER_TOKEN_BEDROCK: front.tokens[2] },
    }),
  },
  vertex: {
    start: startVertex,
    step: ({ url, identity, identityUrl }) => {
      const credentials = {
        type: 'external_account',
        audience: GOOGLE_POOL,
        subject_token_type: 'urn:ietf:params:oauth:token-type:jwt',
        token_url: `${url}/v1/token`,
        cloud_resource_manager_url: `${url}/v1/projects/`,
        credential_source: {
          url: `${identityUrl}/token?audience=${encodeURIComponent(GOOGLE_POOL)}`,
          headers: { Authorization: `Bearer ${identity.requestToken}` },
          format: { type: 'json', subject_token_field_name: 'value' },
        },
      }
      return {
        inputs: { provider: 'vertex' },
        env: {
          ANTHROPIC_VERTEX_BASE_URL: `${url}/v1`,
          ANTHROPIC_VERTEX_PROJECT_ID: 'acme-ai',
          CLOUD_ML_REGION: 'europe-west1',
          GOOGLE_APPLICATION_CREDENTIALS: fileWith(JSON.stringify(credentials)),
        },
      }
    },
  },
  'foundry key': {
    start: startFoundry,
    step: ({ url, front }) => ({
      inputs: { provider: 'foundry' },
      env: { ANTHROPIC_FOUNDRY_BASE_URL: `${url}/anthropic/`, ANTHROPIC_FOUNDRY_API_KEY: front.tokens[0] },
    }),
  },
  'foundry token': {
    start: startFoundry,
    step: ({ url, front }) => ({
      inputs: { provider: 'foundry' },
      env: {
        ANTHROPIC_FOUNDRY_BASE_URL: `${url}/anthropic/v1/messages`,
        ANTHROPIC_FOUNDRY_AUTH_TOKEN: front.tokens[1],
      },
    }),
  },
}

/** A world whose model is reached in the given way. `addressOf` may give the stand-ins other addresses. */
export async function providerWorld(way: keyof typeof WAYS, addressOf = (_name: string, url: string) => url) {
  const world = await feedbackWorld({ inputs: { 'anthropic-api-key': '', 'dry-run': true } })
  const identity = await startIdentity()
  const front = await WAYS[way].start(world.model, identity)
  onTestFinished(() => Promise.all([front.close(), identity.close()]).then(() => {}))
  const addresses = { url: addressOf('model', front.url), identityUrl: addressOf('identity', identity.url) }
  const step = WAYS[way].step({ ...addresses, front, identity })
  return {
    ...world,
    front,
    identity,
    credentials: () => [...front.tokens, ...identity.issued],
    run: (inputs = {}, more = {}) =>
      world.run(
        { ...step.inputs, ...inputs },
        { ...more, env: { ...step.env, ANTHROPIC_LOG: 'debug', ...more.env, ...NO_METADATA } },
      ),
  }
}

/** Those of the secrets that the run let anybody see. */
export const leaked = ({ log, summary, outputs }, secrets: string[]) =>
  secrets.filter((secret) => [log, summary, ...Object.values(outputs)].some((text) => text.includes(secret)))
