import picomatch from 'picomatch'
import type { Plan } from '../../proof/plan.js'
import { inFixtureFolder, isTestFile } from '../../proof/test-files.js'
import { checkLine } from '../../proof/toolchains/project.js'
import { SUBMODULE } from '../../workspace/diff.js'
import type { BuildSettings } from '../request.js'
import { checkScripts } from './check-scripts.js'

/** Patterns without a slash match at any depth, and a folder stands for all that is in it. */
const PROTECTED_BY_DEFAULT: Record<string, string[]> = {
  'GitHub settings': ['.github', 'CODEOWNERS'],
  'git hooks': ['.husky', '.githooks', '.pre-commit-config.{yml,yaml}', '{,.}lefthook.{yml,yaml}'],
  'environment files': ['.env*', '.npmrc', '.yarnrc*', '.pypirc', 'nuget.config', 'uv.toml'],
  "git's own files": ['.git{ignore,attributes,modules,config}', '.lfsconfig', '.mailmap'],
  'agent instructions': ['{AGENTS,CLAUDE,GEMINI}{,.local}.md', '.{claude,cursor,codex,agents}', '.*rules', '.mcp.json'],
  'deploy config': [
    '{Dockerfile,Containerfile,Jenkinsfile,Procfile}{,.*}',
    '{docker-compose,compose}{,.*}.{yml,yaml}',
    '*.{tf,tfvars}',
    '/{deploy,deployment,k8s,kubernetes,helm,charts,.circleci,.buildkite}',
    '{fly,netlify,wrangler}.toml',
    '{vercel,wrangler}.{json,jsonc}',
    '{serverless,render,cloudbuild,.gitlab-ci,.travis}.{yml,yaml}',
  ],
  'auth code': ['{auth,authn,authz,oauth,authentication,authorization}/'],
  'manifests and lockfiles': [
    '{package,package-lock,npm-shrinkwrap,composer,deno}.json',
    '{deno.jsonc,pnpm-lock.yaml,pnpm-workspace.yaml,Directory.*.props,Directory.*.targets}',
    '*.{lock,lockb,gemspec,csproj,fsproj,sln,slnx}',
    '{pyproject,Cargo}.toml',
    '{setup.py,setup.cfg,Pipfile,Gemfile,pom.xml,go.mod,go.sum,go.work}',
    '*requirements*.txt',
    '{build,settings}.gradle{,.kts}',
  ],
  'what the checks run': [
    '{Makefile,GNUmakefile,justfile,conftest.py,noxfile.py,pytest.ini,tox.ini,.cargo}',
    '{jest,vite,vitest,ava,playwright,cypress,eslint,babel,node}.config.*',
    '{vitest.workspace,karma.conf,.pnpmfile}.*',
    '.{mocharc,nycrc,c8rc,taprc,babelrc,swcrc,eslintrc,eslintignore,coveragerc,rspec}*',
    '{biome,tsconfig}.json*',
    '{.pytest.ini,pytest.toml,.pytest.toml,bunfig.toml,phpunit.xml*,rust-toolchain*,Rakefile,gradlew,mvnw,.yarn}',
    '{.mvn,gradle-wrapper.*,phpunit.dist.xml,turbo.json,nx.json}',
    // `python -m` looks in the repo's root first.
    '/{pytest,unittest,sitecustomize}{,.py}',
  ],
}

/** Exceptions to those groups: test fixtures, such as `fixtures/package.json`, which only tests read. */
const SAMPLES: Record<string, (path: string) => boolean> = {
  'environment files': (path) => inFixtureFolder(path) || (isTestFile(path) && /\/\.env(?!rc)[^/]*$/.test(path)),
  'manifests and lockfiles': inFixtureFolder,
}

/** Says why a path may not be changed, or undefined if it may. */
export type PathPolicy = (path: string) => string | undefined

export async function pathPolicyFor(
  { project, commands, checkout }: Plan,
  settings: BuildSettings,
): Promise<PathPolicy> {
  const [scripts, links] = await Promise.all([checkScripts(project, checkLine(commands) ?? ''), checkout.symlinks()])
  const policy = pathPolicy(settings.allowedPaths, settings.protectedPaths, scripts, links)
  const submodules = (await checkout.entries()).filter(({ mode }) => mode === SUBMODULE)
  const inSubmodule = (path: string): boolean => submodules.some((submodule) => path.startsWith(`${submodule.path}/`))
  return (path) => (inSubmodule(path) ? `${path} is in a submodule, and those cannot be changed.` : policy(path))
}

export function pathPolicy(
  allowed: string[],
  extra: string[],
  checkScripts: string[],
  links: { path: string; target: string }[] = [],
): PathPolicy {
  const negated = (globs: string[]): string[] => globs.flatMap((glob) => (glob.startsWith('!') ? [glob.slice(1)] : []))
  const plain = (globs: string[]): string[] => globs.filter((glob) => !glob.startsWith('!'))
  const isWorkflow = matcher(['/.github/workflows'])
  const isAllowed = plain(allowed).length > 0 ? matcher(plain(allowed)) : (): boolean => true
  const isExcepted = matcher(negated(allowed))
  const isLifted = matcher(negated(extra))
  const groups = Object.entries({ ...PROTECTED_BY_DEFAULT, 'protected-paths': plain(extra) })
  const guards = groups.map(([name, globs]) => ({ name, matches: matcher(globs) }))
  const scripts = new Set(checkScripts.map((path) => path.toLowerCase()))
  guards.push({ name: 'what the checks run', matches: (path) => scripts.has(path.toLowerCase()) })
  const protection: PathPolicy = (given) => {
    if (/[\p{Cc}\p{Cf}\\\ufffd]|[. ](?:\/|$)/u.test(given)) return `${JSON.stringify(given)} is not a safe file name.`
    const path = given.normalize('NFKC')
    if (isWorkflow(path)) return `${given} is a workflow, and workflows are never changed.`
    const guard = isLifted(path)
      ? undefined
      : guards.find(({ name, matches }) => matches(path) && !SAMPLES[name]?.(path))
    return guard && `${given} is protected (${guard.name}).`
  }
  const outsideAllowed: PathPolicy = (given) => {
    const path = given.normalize('NFKC')
    return isAllowed(path) && !isExcepted(path) ? undefined : `${given} is outside allowed-paths.`
  }
  // With CLAUDE.md a symlink to docs/rules.md, changing the second changes the first.
  const behindLink: PathPolicy = (path) => {
    const aliases = links.flatMap((link) =>
      `${path}/`.startsWith(`${link.target}/`) ? [link.path + path.slice(link.target.length)] : [],
    )
    const objection = aliases.map(protection).find(Boolean)
    return objection && `${path} is behind a symlink: ${objection}`
  }
  return (path) => protection(path) ?? outsideAllowed(path) ?? behindLink(path)
}

/** Ignores letter case, as the file systems of macOS and Windows do. */
function matcher(globs: string[]): (path: string) => boolean {
  const patterns = globs.flatMap((glob) => {
    const bare = glob
      .normalize('NFKC')
      .replace(/^\.?\//, '')
      .replace(/\/$/, '')
    const anchored = /^\.?\//.test(glob) || bare.includes('/') ? bare : `**/${bare}`
    return glob.endsWith('/') ? [`${anchored}/**/*`] : [anchored, `${anchored}/**/*`]
  })
  return picomatch(patterns, { dot: true, nocase: true })
}
