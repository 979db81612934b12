/** The variables that lead a run to the user's own model API. An unset base URL removes the stand-in's. */
export function liveModelEnv() {
  const { ANTHROPIC_BASE_URL, https_proxy, HTTPS_PROXY, no_proxy, NO_PROXY } = process.env
  return { ANTHROPIC_BASE_URL, https_proxy, HTTPS_PROXY, no_proxy, NO_PROXY }
}
