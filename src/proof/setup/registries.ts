import { repoParts, sameName } from '../../core/repo.js'
import type { Secrets } from '../../core/secrets/secrets.js'
import type { Checkout } from '../../workspace/checkout.js'
import type { Variables } from '../../workspace/host.js'
import { pick } from '../../workspace/host.js'
import { quote } from '../../workspace/quote.js'
import type { Shell } from '../../workspace/sandbox/sandbox.js'
import type { Project } from '../toolchains/project.js'
import { anyOf, BUNDLER_LOGIN, capturesIn, secretsIn, withoutSecrets } from './logins.js'
import { overwritten } from './overwrite.js'
import { settingsFiles } from './settings-files.js'
import { uncommitted, unnamedTokens } from './tokens.js'

/** Variables from which package managers take a registry or its login. */
export const REGISTRY_VARIABLE = anyOf(
  /^(?:NODE_AUTH_TOKEN|p?npm_config_registry|YARN_NPM_(?:AUTH_TOKEN|REGISTRY_SERVER))$/,
  /^(?:PIP_(?:(?:EXTRA_)?INDEX_URL|TRUSTED_HOST)|UV_(?:DEFAULT_INDEX|(?:EXTRA_)?INDEX\w*|INSECURE_HOST))$/,
  /^(?:POETRY_HTTP_BASIC_\w+|PIPENV_PYPI_MIRROR|BUNDLE_\w+__\w+|COMPOSER_AUTH)$/,
  /^(?:CARGO_REGISTRIES_\w+|GO(?:PROXY|PRIVATE|NOSUMDB)|ORG_GRADLE_PROJECT_\w+|MVNW_(?:REPOURL|USERNAME|PASSWORD))$/,
)
const SECRET_NAME = anyOf(/TOKEN|PASS|PWD|SECRET|KEY|AUTH/, BUNDLER_LOGIN)
const LOGIN_NAME = anyOf(SECRET_NAME, /(?:USER(?:NAME|ID)?|LOGIN)$/)
/** Gradle and Cargo do not start without these, even offline. */
const NEEDED_BY_CHECKS = /^(?:ORG_GRADLE_PROJECT_\w+|CARGO_REGISTRIES_\w+_INDEX)$/
const SETTINGS_IN_REPO =
  /(?:^|\/)(?:\.npmrc|\.yarnrc\.yml|bunfig\.toml|nuget\.config|Pipfile|[^/]*requirements[^/]*\.txt|requirements\/[^/]+\.txt)$/i
const REFERENCE = /\$\{(?:env\.)?([A-Za-z_]\w*)[^}\n]*\}|%([A-Za-z_]\w*)%/g
const SANDBOX_SETS = ['HOME', 'PATH', 'PWD', 'TMPDIR']
/** What setup-node sets where the workflow gave no token, and the user that Google's registries all have. */
const NOT_SECRETS = ['XXXXX-XXXXX-XXXXX-XXXXX', 'oauth2accesstoken']
/** A secret is overwritten in installed files, and a shorter value could be in one by chance. */
const MIN_SECRET_CHARS = 8

/** What lets setup into private registries. */
export interface RegistryAccess {
  /** The text of each settings file, by its path from the home folder, such as `.npmrc`. */
  files: Record<string, string>
  variables: Variables
  secrets: string[]
  /** The variables that settings refer to. Some package managers do not start while one is unset. */
  references: string[]
  /** Variables and files that were kept out, because they hold one of the step's own credentials. */
  withheld: string[]
}

const NO_ACCESS: RegistryAccess = { files: {}, variables: {}, secrets: [], references: [], withheld: [] }

/** Finds the registry settings that setup actions and the step's `env` hold. */
export class Registries {
  private readonly ours = new Set<string>()

  constructor(private readonly secrets: Secrets) {}

  async accessFor(checkout: Checkout, baseSha: string, project: Project): Promise<RegistryAccess> {
    const { env } = checkout.host
    const inRepo = await Promise.all(project.files.filter((file) => SETTINGS_IN_REPO.test(file)).map(project.read))
    // Setup runs the repo's code with the network, and somebody else's repo could send the credentials anywhere.
    const isOwn = sameName(repoParts(checkout.repo).owner, env.GITHUB_REPOSITORY_OWNER)
    const files = isOwn ? await settingsFiles(env) : {}
    const texts = [...Object.values(files), ...inRepo]
    const references = [...new Set(texts.flatMap((text) => capturesIn(text, REFERENCE)))].filter(
      (name) => !SANDBOX_SETS.includes(name),
    )
    if (!isOwn) return { ...NO_ACCESS, references }
    const variables = pick(env, [...references, ...Object.keys(env).filter((name) => REGISTRY_VARIABLE.test(name))])
    const withheld = [files, variables].flatMap((table) => {
      const names = Object.keys(table).filter((name) => this.holdsStepSecret(table[name] ?? ''))
      for (const name of names) delete table[name]
      return names
    })
    const logins = texts.flatMap(secretsIn).flatMap((login) => capturesIn(login, REFERENCE))
    const isSecret = (name: string): boolean => SECRET_NAME.test(name) || logins.includes(name)
    const settings = Object.values({ ...files, ...variables })
    const named = [
      ...Object.entries(variables).flatMap(([name, value]) => (isSecret(name) ? [value] : [])),
      ...settings.flatMap(secretsIn),
    ].filter(canBeSecret)
    const referring = inRepo.flatMap((text) => text.split('\n')).filter((line) => line.match(REFERENCE))
    const filledIn = [...settings, ...referring].map((text) => withValues(text, variables))
    const unnamed = unnamedTokens(filledIn, env).filter((token) => canBeSecret(token) && !named.includes(token))
    const secrets = [...new Set([...named, ...(await uncommitted(checkout, baseSha, unnamed))])]
    for (const secret of secrets) {
      this.ours.add(secret)
      this.secrets.add(secret)
    }
    return { files, variables, secrets, references, withheld }
  }

  private holdsStepSecret(text: string): boolean {
    return this.secrets.appearIn([...this.ours].reduce((rest, secret) => rest.replaceAll(secret, ''), text))
  }
}

function withValues(text: string, variables: Variables): string {
  return text.replace(REFERENCE, (whole) => variables[capturesIn(whole, REFERENCE)[0] ?? ''] ?? whole)
}

function canBeSecret(value: string): boolean {
  return value.length >= MIN_SECRET_CHARS && !NOT_SECRETS.includes(value) && !/^[$%]|\n/.test(value)
}

/** The registries' addresses alone. Without them, a setup that is not trusted would ask the public ones instead. */
export function withoutLogins({ files, variables, secrets }: RegistryAccess): RegistryAccess {
  const cleaned = (table: Variables, keep: (name: string, text: string) => boolean): Variables =>
    Object.fromEntries(
      Object.entries(table)
        .filter(([name, text]) => keep(name, text))
        .map(([name, text]) => [name, overwritten(withoutSecrets(text), secrets)]),
    )
  const isAddress = (name: string, text: string): boolean =>
    !SECRET_NAME.test(name) && (/^\S*https?:\/\//.test(text) || name.endsWith('_HOST'))
  return {
    ...NO_ACCESS,
    // Composer has more ways to write a login than `withoutSecrets` knows.
    files: cleaned(files, (path, text) => !path.endsWith('.json') || !/auth|bearer|token|basic/i.test(text)),
    variables: cleaned(variables, isAddress),
  }
}

/**
 * A shell in which the variables that settings refer to are set, but to no secret. So an .npmrc with `${NPM_TOKEN}` still
 * loads, and names the same registries as what was installed.
 */
export function withBlankCredentials(shell: Shell, access: RegistryAccess): Shell {
  const { references, variables, secrets } = access
  const addresses = withoutLogins(access).variables
  const blankFor = (name: string, value = ''): string | undefined => {
    if (secrets.includes(value)) return overwritten(value, secrets)
    if (value === 'true' || value === 'false') return value
    return LOGIN_NAME.test(name) ? 'none' : addresses[name]
  }
  const blanks = [...references, ...Object.keys(variables).filter((name) => NEEDED_BY_CHECKS.test(name))].map(
    (name) => {
      const blank = blankFor(name, variables[name])
      return blank ? `[ "\${${name}+set}" ] || export ${name}=${quote(blank)}; ` : ''
    },
  )
  return { ...shell, run: (command, options) => shell.run(blanks.join('') + command, options) }
}
