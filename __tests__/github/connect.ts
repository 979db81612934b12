import { expect, onTestFinished } from 'vitest'
import { GitHub } from '../../src/github/client/client.js'
import { startGitHub } from '../stand-ins/github/index.js'

export const REPO = 'acme/api'

/** The client, in this process, and a stand-in that holds one repo with one issue. */
export async function connect({ send = fetch, token = {}, repo: repoOptions = {}, enterprise = false } = {}) {
  const server = await startGitHub({ enterprise })
  onTestFinished(async () => {
    await server.close()
    expect(server.violations).toEqual([])
  })
  const repo = server.addRepo(REPO, repoOptions)
  const issue = repo.addIssue()
  const { apiUrl, serverUrl } = server
  const clock = { signal: new AbortController().signal, deadline: Date.now() + 50_000 }
  const options = { ...clock, apiUrl, serverUrl, token: server.addToken(token), log: { info() {} }, readOnly: false }
  return { server, repo, issue, github: new GitHub({ ...options, fetch: send }) }
}
