export const PROXY_ADDRESS_VARIABLES = ['HTTPS_PROXY', 'HTTP_PROXY', 'https_proxy', 'http_proxy']

export interface ProxyLogin {
  url: URL
  password: string
  /** What follows `Basic` in a `Proxy-Authorization` header. */
  basic: string
}

/** The login in a proxy's address, if it has one. As for curl, `http://` may be left out. */
export function proxyLogin(address: string): ProxyLogin | undefined {
  const whole = address.includes('://') ? address : `http://${address}`
  if (!URL.canParse(whole)) return undefined
  const url = new URL(whole)
  if (!url.username && !url.password) return undefined
  const password = decode(url.password)
  return { url, password, basic: Buffer.from(`${decode(url.username)}:${password}`).toString('base64') }
}

function decode(text: string): string {
  try {
    return decodeURIComponent(text)
  } catch {
    return text
  }
}
