import * as core from '@actions/core'
import { HttpClient } from '@actions/http-client'
import { Agent, type Dispatcher, Pool, setGlobalDispatcher, fetch as undiciFetch } from 'undici'

/** Proxy or direct is decided for each origin, as a redirect may lead to a host that `no_proxy` treats differently. */
function routeTo(origin: string | URL, options: object): Dispatcher {
  const proxy = new HttpClient(undefined, [], { keepAlive: true }).getAgentDispatcher(String(origin))
  return proxy ?? new Pool(origin, options)
}

// For the whole process, because the AWS SDK exchanges its tokens with Node's own fetch.
setGlobalDispatcher(new Agent({ factory: routeTo }))

/** `fetch` that honours the runner's `https_proxy`, `http_proxy` and `no_proxy`. */
export const proxiedFetch = undiciFetch as typeof fetch

/** A fresh OIDC token for this job. */
export function requestIdToken(audience: string): Promise<string> {
  return core.getIDToken(audience)
}
