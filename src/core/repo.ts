/** `owner/name`. GitHub ignores letter case in both, so compare with `sameName`. */
export type Repo = string

const OWNER_AND_NAME = /^([a-z\d][\w-]{0,38})\/((?!\.\.?$)[\w.-]{1,100})$/i

/**
 * Reads `owner/name`, or a repo's web, clone or SSH address.
 * An address on a host other than `serverUrl` or github.com is not a repo of ours.
 */
export function parseRepo(text: string, serverUrl: string): Repo | undefined {
  const path = pathOnServer(text, serverUrl)?.split('/').slice(0, 2).join('/') ?? text.replace(/\/$/, '')
  return OWNER_AND_NAME.exec(path.replace(/\.git$/i, ''))?.[0]
}

/** Reads `owner/name#12`, or the address of an issue or pull request. */
export function parseItem(text: string, serverUrl: string): ItemRef | undefined {
  const path = pathOnServer(text, serverUrl)
  const match = path
    ? /^([^/]+\/[^/]+)\/(?:issues|pull)\/([1-9]\d{0,8})(?:\/|$)/i.exec(path)
    : /^([^#]+)#([1-9]\d{0,8})$/.exec(text)
  const repo = match?.[1] && parseRepo(match[1], serverUrl)
  return repo ? { repo, number: Number(match[2]) } : undefined
}

/** `https://github.com/a/b?x=1` gives `a/b`. Undefined for an address that is not on GitHub. */
function pathOnServer(text: string, serverUrl: string): string | undefined {
  const match = /^(?:https?:\/\/|git@)?(?:www\.)?([\w.-]+(?::\d+)?)[/:]([^?#\s]+)(?:[?#]\S*)?$/i.exec(text)
  const hosts = ['github.com', new URL(serverUrl).host]
  return hosts.includes(match?.[1]?.toLowerCase() ?? '') ? match?.[2] : undefined
}

/** The owner and name, under the keys that GitHub's API uses. */
export function repoParts(repo: Repo): { owner: string; repo: string } {
  const [owner = '', name = ''] = repo.split('/')
  return { owner, repo: name }
}

/** Compares repos, logins or labels as GitHub does. */
export function sameName(a: string | undefined, b: string | undefined): boolean {
  return a !== undefined && a.toLowerCase() === b?.toLowerCase()
}

/** An issue or a pull request. */
export interface ItemRef {
  repo: Repo
  number: number
}

export function shortSha(sha: string): string {
  return sha.slice(0, 7)
}
