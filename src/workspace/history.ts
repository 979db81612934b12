import type { Checkout } from './checkout.js'

const TOO_OLD = 'Anything else is older than the history that was fetched.'

/** The last commits to a path, or those that wrote some of its lines. */
export async function historyOf(checkout: Checkout, path: string, from?: number, to = from): Promise<string> {
  await checkout.deepen()
  const scope = from ? [`-L${from},${to}:${path}`] : ['--', path || '.']
  const format = ['--no-patch', '-n', '10', '--date=short', '--format=[%D] %h %ad %s%n%w(0,2,2)%b']
  const log = await checkout.git(['--literal-pathspecs', 'log', ...format, checkout.sha, ...scope])
  // In a shallow clone the oldest commit, marked "grafted", seems to have written everything older. So it is not shown.
  return log
    .replace(/^\[grafted.*/ms, TOO_OLD)
    .replace(/^\[.*?\] /gm, '')
    .trim()
}
