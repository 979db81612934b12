import { mkdtemp, rm, writeFile } from 'node:fs/promises'
import { join, posix } from 'node:path'
import { repoParts, sameName } from '../../core/repo.js'
import type { Secrets } from '../../core/secrets/secrets.js'
import { MINUTE_MS } from '../../core/time.js'
import type { Checkout } from '../../workspace/checkout.js'
import type { Variables } from '../../workspace/host.js'
import { pick } from '../../workspace/host.js'
import { quote } from '../../workspace/quote.js'
import type { CommandOptions, Shell } from '../../workspace/sandbox/sandbox.js'
import type { ShellResult } from '../../workspace/sandbox/shell.js'
import type { Project } from '../toolchains/project.js'
import { anyOf, BUNDLER_LOGIN, capturesIn, secretsIn, withoutSecrets, withoutTokensInPaths } from './logins.js'
import { settingsFiles, staysAfterSetup } from './settings-files.js'

/** Variables from which package managers take a registry or its login. */
export const REGISTRY_VARIABLE = anyOf(
  /^(?:NODE_AUTH_TOKEN|p?npm_config_registry|YARN_NPM_(?:AUTH_TOKEN|REGISTRY_SERVER))$/,
  /^(?:PIP_(?:(?:EXTRA_)?INDEX_URL|TRUSTED_HOST)|UV_(?:DEFAULT_INDEX|(?:EXTRA_)?INDEX\w*|INSECURE_HOST))$/,
  /^(?:POETRY_HTTP_BASIC_\w+|PIPENV_PYPI_MIRROR|BUNDLE_\w+__\w+|COMPOSER_AUTH)$/,
  /^(?:CARGO_REGISTRIES_\w+|GO(?:PROXY|PRIVATE|NOSUMDB)|ORG_GRADLE_PROJECT_\w+|MVNW_(?:REPOURL|USERNAME|PASSWORD))$/,
)
const SECRET_NAME = anyOf(/TOKEN|PASS|SECRET|KEY|AUTH/, BUNDLER_LOGIN)
const SETTINGS_IN_REPO =
  /(?:^|\/)(?:\.npmrc|\.yarnrc\.yml|bunfig\.toml|nuget\.config|Pipfile|[^/]*requirements[^/]*\.txt|requirements\/[^/]+\.txt)$/i
const REFERENCE = /\$\{(?:env\.)?([A-Za-z_]\w*)|%([A-Za-z_]\w*)%/g
const SANDBOX_SETS = ['HOME', 'PATH', 'PWD', 'TMPDIR']
/** What setup-node sets where the workflow gave no token, and the user that Google's registries all have. */
const NOT_SECRETS = ['XXXXX-XXXXX-XXXXX-XXXXX', 'oauth2accesstoken']
/** Installed files that hold a secret are deleted, and a shorter value could be in one by chance. */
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

  async accessFor({ host: { env }, repo }: Checkout, project: Project): Promise<RegistryAccess> {
    const inRepo = await Promise.all(project.files.filter((file) => SETTINGS_IN_REPO.test(file)).map(project.read))
    // Setup runs the repo's code with the network, and somebody else's repo could send the credentials anywhere.
    const isOwn = sameName(repoParts(repo).owner, env.GITHUB_REPOSITORY_OWNER)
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
    const secrets = [
      ...Object.entries(variables).flatMap(([name, value]) => (isSecret(name) ? [value] : [])),
      ...Object.values({ ...files, ...variables }).flatMap(secretsIn),
    ].filter((secret) => secret.length >= MIN_SECRET_CHARS && !NOT_SECRETS.includes(secret) && !/^[$%]|\n/.test(secret))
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

/** The registries' addresses alone. Without them, a setup that is not trusted would ask the public ones instead. */
export function withoutLogins({ files, variables }: RegistryAccess): RegistryAccess {
  const cleaned = (table: Variables, keep: (name: string, text: string) => boolean): Variables =>
    Object.fromEntries(
      Object.entries(table)
        .filter(([name, text]) => keep(name, text))
        .map(([name, text]) => [name, withoutTokensInPaths(withoutSecrets(text))]),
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

/** A shell in which unset credential variables are `none`, so that an .npmrc with `${NPM_TOKEN}` still loads. */
export function withBlankCredentials(shell: Shell, { references }: RegistryAccess): Shell {
  const blanks = references
    .filter((name) => SECRET_NAME.test(name))
    .map((name) => `export ${name}="\${${name}-none}"; `)
  return { ...shell, run: (command, options) => shell.run(blanks.join('') + command, options) }
}

/** Runs one command with the credentials, and then removes every trace of them from the tree and the home folder. */
export async function runWithAccess(
  { folder }: Checkout,
  shell: Shell,
  command: string,
  options: CommandOptions,
  { files, variables, secrets }: RegistryAccess,
): Promise<ShellResult> {
  if (Object.keys({ ...files, ...variables }).length === 0) return shell.run(command, options)
  // The credentials are passed in a script file, as a command line shows in the process list.
  const outbox = await mkdtemp(join(folder, 'registries-'))
  const script = async (name: string, lines: string[]): Promise<string> => {
    await writeFile(join(outbox, name), lines.join('\n'), { flag: 'wx' })
    return `source ${quote(join(outbox, name))}`
  }
  const write = (path: string, text: string): string =>
    `mkdir -p ~/${posix.dirname(path)} && printf %s ${quote(text)} > ~/${path}`
  try {
    const exports = Object.entries(variables).map(([name, value]) => `export ${name}=${quote(value)}`)
    const enter = await script('enter', [...Object.entries(files).map((file) => write(...file)), ...exports])
    const leave = await script('leave', [
      ...Object.entries(files).map(([path, text]) =>
        staysAfterSetup(path) ? write(path, withoutSecrets(text)) : `rm -f ~/${path}`,
      ),
      ...(secrets.length > 0
        ? [`grep -rlF --null -f <(printf '%s\\n' ${secrets.map(quote).join(' ')}) . ~ | xargs -0 rm -f`]
        : []),
    ])
    const result = await shell.run(`${enter}\n${command}`, { ...options, outbox })
    const left = await shell.run(leave, { timeoutMs: 10 * MINUTE_MS, outbox })
    return left.passed
      ? result
      : { ...left, output: `The registry's credentials could not be removed.\n${left.output}` }
  } finally {
    await rm(outbox, { recursive: true, force: true })
  }
}
