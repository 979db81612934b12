/** The target of `rel="next"` in a `Link` header. */
export function nextPageUrl(header: string): string | undefined {
  const links = [...header.matchAll(/<([^<>]*)>([^<]*)/g)]
  return links.find(([, , params]) => /;\s*rel\s*=\s*(?:next\b|"(?:[^"]* )?next[ "])/i.test(params ?? ''))?.[1]
}
