import { z } from 'zod'
import type { ModelAccess } from '../core/model-access.js'
import { oneOf, optionalText } from './fields.js'
import type { Environment } from './runner.js'

export const accessInputs = z.object({
  provider: oneOf(['anthropic', 'bedrock', 'vertex', 'foundry']).default('anthropic'),
  'anthropic-api-key': optionalText,
  'federation-rule-id': optionalText,
  'organization-id': optionalText,
})

type Inputs = z.infer<typeof accessInputs>

/** Reads the step's environment variables, and collects the problems with its sign-in settings. */
class Settings {
  readonly problems: { input: keyof Inputs; message: string; absent: boolean }[] = []

  constructor(private readonly env: Environment) {}

  /** The first of these variables that is set. */
  get(...names: string[]): string | undefined {
    return names.map((name) => this.env[name]?.trim()).find(Boolean)
  }

  /** The address in a variable, less a final `/v1` or `/v1/messages`, which the SDK adds itself. */
  baseUrl(name: string): string | undefined {
    const url = this.get(name)
    if (url && !(/^https?:\/\/[^/@\s]+(?:\/\S*)?$/i.test(url) && URL.canParse(url))) {
      this.wrong('provider', `${name} must start with https:// and hold no user name or password.`)
    }
    return url?.replace(/(?:\/v1(?:\/messages)?)?\/?$/, '')
  }

  wrong(input: keyof Inputs, message: string): void {
    this.problems.push({ input, message, absent: false })
  }

  /** Notes a missing setting. It returns '' in place of the value, so that the other settings are still checked. */
  absent(input: keyof Inputs, message: string): string {
    this.problems.push({ input, message, absent: true })
    return ''
  }
}

/** How to sign in to the model. Unless `required`, missing credentials give undefined, as on a fork's pull request. */
export function modelAccess(env: Environment, required: boolean): z.ZodType<ModelAccess | undefined> {
  return accessInputs.transform((inputs, context): ModelAccess | undefined => {
    const settings = new Settings(env)
    const access = { anthropic, bedrock, vertex, foundry }[inputs.provider](settings, inputs)
    for (const { input, message, absent } of settings.problems) {
      if (required || !absent) context.addIssue({ code: 'custom', path: [input], message })
    }
    return settings.problems.length === 0 ? access : undefined
  })
}

function anthropic(settings: Settings, inputs: Inputs): ModelAccess {
  const baseUrl = settings.baseUrl('ANTHROPIC_BASE_URL') ?? 'https://api.anthropic.com'
  if (inputs['federation-rule-id'] || inputs['organization-id']) return keyless(settings, inputs, baseUrl)
  const advice = 'store an Anthropic API key as a secret and pass it here, or set provider or federation-rule-id.'
  const key =
    inputs['anthropic-api-key'] ??
    settings.get('ANTHROPIC_API_KEY', 'ANTHROPIC_AUTH_TOKEN') ??
    settings.absent('anthropic-api-key', advice)
  if (key.startsWith('sk-ant-oat')) {
    settings.wrong('anthropic-api-key', 'it is a Claude subscription token. An API key (sk-ant-api…) is needed.')
  } else if (/[^!-~]/.test(key)) settings.wrong('anthropic-api-key', 'a key has no spaces or line breaks.')
  return { kind: 'key', key, baseUrl, workspaceId: settings.get('ANTHROPIC_WORKSPACE_ID') }
}

function keyless(settings: Settings, inputs: Inputs, baseUrl: string): ModelAccess {
  const { 'federation-rule-id': ruleId = '', 'organization-id': organizationId = '' } = inputs
  if (!ruleId) settings.absent('federation-rule-id', 'keyless sign-in needs it beside organization-id.')
  if (!organizationId) settings.absent('organization-id', 'keyless sign-in needs it beside federation-rule-id.')
  if (inputs['anthropic-api-key']) settings.wrong('anthropic-api-key', 'give it or federation-rule-id, not both.')
  if (ruleId && !settings.get('ACTIONS_ID_TOKEN_REQUEST_URL')) {
    settings.absent('federation-rule-id', 'add "id-token: write" to the job\'s permissions.')
  }
  const accountId = settings.get('ANTHROPIC_SERVICE_ACCOUNT_ID')
  const workspaceId = settings.get('ANTHROPIC_WORKSPACE_ID')
  return { kind: 'oidc', ruleId, organizationId, baseUrl, accountId, workspaceId }
}

/** The region is required, because without one the SDK would send the repo's code to us-east-1. */
function bedrock(settings: Settings): ModelAccess {
  const region =
    settings.get('AWS_REGION', 'AWS_DEFAULT_REGION') ??
    settings.absent('provider', 'set AWS_REGION under env, or sign in with aws-actions/configure-aws-credentials.')
  return { kind: 'bedrock', region }
}

function vertex(settings: Settings): ModelAccess {
  const region =
    settings.get('CLOUD_ML_REGION') ?? settings.absent('provider', 'set CLOUD_ML_REGION under env, such as global.')
  const projectId =
    settings.get('ANTHROPIC_VERTEX_PROJECT_ID', 'GOOGLE_CLOUD_PROJECT') ??
    settings.absent('provider', "set ANTHROPIC_VERTEX_PROJECT_ID under env, to the Google Cloud project's id.")
  return { kind: 'vertex', region, projectId }
}

function foundry(settings: Settings): ModelAccess {
  const resource = settings.get('ANTHROPIC_FOUNDRY_RESOURCE')
  if (resource && !/^[\w-]+$/.test(resource)) {
    settings.wrong('provider', 'ANTHROPIC_FOUNDRY_RESOURCE takes a name. Put an address in ANTHROPIC_FOUNDRY_BASE_URL.')
  }
  const baseUrl =
    settings.baseUrl('ANTHROPIC_FOUNDRY_BASE_URL') ??
    (resource && `https://${resource}.services.ai.azure.com/anthropic`) ??
    settings.absent('provider', "set ANTHROPIC_FOUNDRY_RESOURCE under env, to the Foundry resource's name.")
  const key = settings.get('ANTHROPIC_FOUNDRY_API_KEY')
  if (key) return { kind: 'foundry', baseUrl, credential: { key } }
  const entraToken =
    settings.get('ANTHROPIC_FOUNDRY_AUTH_TOKEN') ??
    settings.absent('provider', 'set ANTHROPIC_FOUNDRY_API_KEY or ANTHROPIC_FOUNDRY_AUTH_TOKEN under env.')
  return { kind: 'foundry', baseUrl, credential: { entraToken } }
}
