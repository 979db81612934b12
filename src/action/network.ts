import * as core from '@actions/core'
import { HttpClient } from '@actions/http-client'
import { type RequestInit as UndiciInit, fetch as undiciFetch } from 'undici'

const proxies = new HttpClient()

/** `fetch` that honours the runner's `https_proxy`, `http_proxy` and `no_proxy`, which Node's own does not. */
export const proxiedFetch: typeof fetch = (url, init) =>
  undiciFetch(String(url), {
    ...(init as UndiciInit),
    dispatcher: proxies.getAgentDispatcher(String(url)),
  }) as Promise<Response>

/** A fresh OIDC token for this job. */
export function requestIdToken(audience: string): Promise<string> {
  return core.getIDToken(audience)
}
