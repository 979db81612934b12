import { execFile } from 'node:child_process'
import { promisify } from 'node:util'
import { expect, onTestFinished, test } from 'vitest'
import { sandboxProxies } from '../../src/workspace/sandbox/proxy-relay.js'
import { feedbackWorld, problems, verdictsOf } from '../feedback-builder/setup.js'
import { serve } from '../stand-ins/loopback.js'
import { startProxy } from '../stand-ins/proxy.js'
import { leaked, providerWorld } from './setup.js'

async function proxyForTest() {
  const proxy = await startProxy()
  onTestFinished(() => proxy.close())
  return proxy
}

test('on Enterprise Server behind a proxy, a report becomes a PR and the proxy password stays unseen', async () => {
  const proxy = await proxyForTest()
  const world = await feedbackWorld({ github: { enterprise: true } })
  const registry = await serve(() => ({ status: 200, body: 'package' }))
  onTestFinished(() => registry.close())
  const serverUrl = proxy.publish('github', world.github.serverUrl)
  world.cache.url = proxy.publish('cache', world.cache.url)
  proxy.publish('registry', registry.url)
  // The setup reports its environment to the registry, over https and over plain http.
  const tell = (scheme) => `env | curl -fsS --cacert "$GIT_SSL_CAINFO" --data-binary @- ${scheme}://registry.acme.test/`
  const runThroughProxy = () =>
    world.run(
      {
        'feedback-sources': `${proxy.publish('feed', world.feed.url)}/feedback`,
        'setup-command': `${tell('https')} && ${tell('http')}`,
      },
      {
        github: { serverUrl, apiUrl: `${serverUrl}/api/v3`, graphqlUrl: `${serverUrl}/api/graphql` },
        env: {
          ...proxy.trust,
          https_proxy: proxy.url,
          http_proxy: proxy.url,
          ANTHROPIC_BASE_URL: proxy.publish('model', world.model.url),
          ACTIONS_CACHE_URL: `${world.cache.url}/`,
        },
      },
    )
  const run = await runThroughProxy()

  expect(problems(run)).toBe('')
  expect(run.result.pull_requests).toMatchObject([{ proof: 'red-green' }])
  expect(proxy.reached()).toEqual(['cache', 'feed', 'github', 'model', 'registry'])
  expect([run.cloned, world.cache.entries.length]).toEqual([true, 1])
  const seenInSandbox = registry.requests.map(({ raw }) => raw.toString())
  expect(seenInSandbox).toEqual(Array(2).fill(expect.stringMatching(/^https_proxy=http:\/\/sandbox:/m)))
  expect(leaked({ ...run, log: run.log + seenInSandbox.join() }, proxy.secrets)).toEqual([])

  const again = await runThroughProxy()
  expect([problems(again), again.modelCalls]).toEqual(['', []])
  expect(again.log).toContain('Cache restored successfully')
})

test.each([
  ['keyless', ['identity', 'model']],
  ['bedrock role', ['model']],
  ['vertex', ['identity', 'model']],
  ['foundry key', ['model']],
])('%s signs in and is served through the proxy, while git keeps to no_proxy', async (way, hosts) => {
  const proxy = await proxyForTest()
  const world = await providerWorld(way, proxy.publish)
  const env = { ...proxy.trust, HTTPS_PROXY: proxy.url, http_proxy: proxy.url, no_proxy: '127.0.0.1' }
  const run = await world.run({}, { env })

  expect([problems(run), world.front.refusals]).toEqual(['', []])
  expect(verdictsOf(run)).toEqual({ paging: 'BUILD' })
  expect(proxy.reached()).toEqual(hosts)
  expect(leaked(run, [...proxy.secrets, ...world.credentials()])).toEqual([])
})

test('a host in no_proxy is reached directly', async () => {
  const proxy = await proxyForTest()
  const world = await feedbackWorld({ inputs: { 'dry-run': true } })
  // The toolkit never proxies a loopback name, so the run is taught one that is not.
  const resolver = `import dns from 'node:dns'
    const { lookup } = dns
    dns.lookup = (name, ...rest) => lookup(name.endsWith('.test') ? '127.0.0.1' : name, ...rest)`
  const env = {
    NODE_OPTIONS: `--import=data:text/javascript,${encodeURIComponent(resolver)}`,
    ANTHROPIC_BASE_URL: world.model.url.replace('127.0.0.1', 'model.acme.test'),
    http_proxy: proxy.url,
    no_proxy: '127.0.0.1, .acme.test',
  }
  const run = await world.run({}, { env })

  expect([verdictsOf(run), proxy.reached()]).toEqual([{ paging: 'BUILD' }, []])
})

test('a wrong proxy password is named as the cause, and not shown', async () => {
  const proxy = await proxyForTest()
  const world = await feedbackWorld({ inputs: { 'dry-run': true } })
  const env = { ...proxy.trust, https_proxy: proxy.url.replace('pr0xy', 'wr0ng') }
  const run = await world.run({ 'feedback-sources': `${proxy.publish('feed', world.feed.url)}/feedback` }, { env })

  expect(run.outputs.status).toBe('failed')
  expect(problems(run)).toContain('Proxy response (407)')
  expect(leaked(run, ['wr0ng'])).toEqual([])
})

test("the sandbox's relay serves only those that have its own login, and passes a refusal on", async () => {
  const proxy = await proxyForTest()
  const registry = await serve(() => ({ status: 200, body: 'package' }))
  onTestFinished(() => registry.close())
  proxy.publish('registry', registry.url)
  const { https_proxy: relay } = await sandboxProxies({ https_proxy: proxy.url.replace('http://', '') })
  const stranger = relay.replace(/sandbox:.*@/, '')
  // With --proxy-anyauth curl waits to be challenged, as git does.
  const options = ['-fsS', '--proxy-anyauth', '--noproxy', '', '--cacert', proxy.trust.GIT_SSL_CAINFO]
  const get = (via, url) =>
    promisify(execFile)('curl', [...options, '--proxy', via, url]).then(
      ({ stdout }) => stdout,
      ({ stderr }) => /\b40\d\b/.exec(stderr)?.[0],
    )

  for (const scheme of ['http', 'https']) {
    expect(await get(relay, `${scheme}://registry.acme.test/`)).toBe('package')
    expect(await get(stranger, `${scheme}://registry.acme.test/`)).toBe('407')
    expect(await get(relay, `${scheme}://unlisted.acme.test/`)).toBe('403')
  }
})
