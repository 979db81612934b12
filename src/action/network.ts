import * as core from '@actions/core'
import { getProxyUrl } from '@actions/http-client'
import type { Dispatcher } from 'undici-8'

/** Makes `fetch` honour `https_proxy`, `http_proxy` and `no_proxy`. That holds for the whole process, so for SDKs too. */
export async function useRunnersProxy(): Promise<void> {
  if (!Object.keys(process.env).some((name) => /^https?_proxy$/i.test(name))) return
  const { Agent, install, Pool, ProxyAgent, setGlobalDispatcher } = await import('undici-8')
  // Decided for each origin, as a redirect may lead to a host that `no_proxy` treats differently.
  const routeTo = (origin: string | URL, options: object): Dispatcher => {
    const uri = getProxyUrl(String(origin))
    return uri ? new ProxyAgent({ uri, proxyTunnel: true }) : new Pool(origin, options)
  }
  setGlobalDispatcher(new Agent({ factory: routeTo }))
  // Node's own fetch may be of another version, which these agents do not fully suit.
  install()
}

/** A fresh OIDC token for this job. */
export function requestIdToken(audience: string): Promise<string> {
  return core.getIDToken(audience)
}
