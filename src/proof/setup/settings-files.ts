import { readFile } from 'node:fs/promises'
import { join } from 'node:path'
import type { Host } from '../../workspace/host.js'

interface SettingsFile {
  /** From the home folder, in the sandbox and by default on the runner. */
  path: string
  /** Where else the runner may have it. The first that exists counts. */
  elsewhere?: (env: Host['env']) => (string | undefined)[]
  /** The lines to take. Others, such as where to install, hold only for the runner's own disk. */
  lines?: RegExp
  /** It stays after setup, less its secrets: what was downloaded is found only under the same registries. */
  stays?: true
}

const within = (folder: string | undefined, path: string): string | undefined => folder && join(folder, path)

const FILES: SettingsFile[] = [
  {
    path: '.npmrc',
    elsewhere: (env) => [env.NPM_CONFIG_USERCONFIG],
    lines: /^(?!\s*(?:prefix|cache|store-dir)\s*=)/,
    stays: true,
  },
  { path: '.m2/settings.xml', stays: true },
  {
    path: '.nuget/config/runner.config',
    elsewhere: (env) => [within(env.GITHUB_WORKSPACE, '../nuget.config')],
    stays: true,
  },
  {
    path: '.config/pip/pip.conf',
    elsewhere: (env) => [env.PIP_CONFIG_FILE, within(env.HOME, '.pip/pip.conf')],
    lines: /^(?:\[|(?:extra[-_])?index[-_]url|trusted[-_]host|\s+https?:)/,
  },
  { path: '.config/uv/uv.toml', elsewhere: (env) => [env.UV_CONFIG_FILE], lines: /^(?!cache-dir)/ },
  { path: '.bundle/config', elsewhere: (env) => [env.BUNDLE_USER_CONFIG], lines: /^(?:---|BUNDLE_\S+__)/ },
  {
    path: '.composer/config.json',
    elsewhere: (env) => [within(env.COMPOSER_HOME, 'config.json'), within(env.HOME, '.config/composer/config.json')],
  },
]

/** The runner's own settings for registries and mirrors, by their paths from the sandbox's home folder. */
export async function settingsFiles(env: Host['env']): Promise<Record<string, string>> {
  const read = FILES.map(async ({ path, elsewhere, lines }) => {
    const places = [...(elsewhere?.(env) ?? []), within(env.HOME, path)]
    const texts = await Promise.all(places.map((place = '') => readFile(place, 'utf8').catch(() => '')))
    const kept = (texts.find(Boolean) ?? '').split('\n').filter((line) => lines?.test(line) ?? true)
    return [path, kept.join('\n')]
  })
  return Object.fromEntries((await Promise.all(read)).filter(([, text]) => text))
}

export function staysAfterSetup(path: string): boolean {
  return FILES.some((file) => file.path === path && file.stays)
}
