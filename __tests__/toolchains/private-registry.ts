// A registry for npm and Python that has two versions of one package, and refuses whoever lacks the token.
import { execFileSync } from 'node:child_process'
import { createHash } from 'node:crypto'
import { gzipSync } from 'node:zlib'
import { onTestFinished } from 'vitest'
import { serve } from '../stand-ins/loopback.js'

export const TOKEN = 'q7Lw2Zk9_Rt4Xv8Bn3Yd'
/** Yarn looks a package up before each script only if it has a program. */
const bin = { size: 'index.js' }
const VERSIONS = ['1.0.0', '2.0.0']

const PACK = `
import io, json, sys, tarfile, zipfile
out, files = io.BytesIO(), json.loads(sys.argv[2])
with zipfile.ZipFile(out, 'w') if sys.argv[1] == 'zip' else tarfile.open(fileobj=out, mode='w:gz') as archive:
    for path, text in files.items():
        entry = tarfile.TarInfo(path)
        entry.size = len(text)
        archive.writestr(path, text) if sys.argv[1] == 'zip' else archive.addfile(entry, io.BytesIO(text.encode()))
sys.stdout.buffer.write(out.getvalue())`
const pack = (format: string, files: object) => execFileSync('python3', ['-c', PACK, format, JSON.stringify(files)])

const tarball = (version: string) =>
  pack('tar', {
    'package/package.json': JSON.stringify({ name: '@acme/size', version }),
    'package/index.js': `module.exports = ${version[0]}`,
  })

const wheel = (version: string) =>
  pack('zip', {
    'acme_size.py': `SIZE = ${version[0]}`,
    [`acme_size-${version}.dist-info/METADATA`]: `Metadata-Version: 2.1\nName: acme-size\nVersion: ${version}\n`,
    [`acme_size-${version}.dist-info/WHEEL`]: 'Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n',
    [`acme_size-${version}.dist-info/RECORD`]: '',
  })

/** The token is taken as a login, or as the start of the path. Its answers then repeat it, compressed and fit to cache. */
export async function privateRegistry() {
  const wheels = Object.fromEntries(VERSIONS.map((one) => [`/acme_size-${one}-py3-none-any.whl`, wheel(one)]))
  const files = { ...wheels, ...Object.fromEntries(VERSIONS.map((one) => [`/size-${one}.tgz`, tarball(one)])) }
  const registry = await serve(({ path: asked, headers: { authorization = '', 'accept-encoding': encodings } }) => {
    const start = asked.startsWith(`/${TOKEN}/`) ? `/${TOKEN}` : ''
    const [path, url] = [decodeURIComponent(asked.slice(start.length)), registry.url + start]
    const [scheme, login = ''] = authorization.split(' ')
    const given = scheme === 'Basic' ? atob(login).split(':') : [login]
    if (!start && !given.includes(TOKEN)) return { status: 401, headers: { 'www-authenticate': 'Basic' } }
    const page = (type: string, text: string) => {
      const headers = { 'content-type': type, 'cache-control': 'max-age=600', etag: '"1"' }
      return encodings?.includes('gzip')
        ? { status: 200, headers: { ...headers, 'content-encoding': 'gzip' }, body: gzipSync(text) }
        : { status: 200, headers, body: text }
    }
    if (path === '/@acme/size') {
      const release = (version: string) => {
        const shasum = createHash('sha1').update(files[`/size-${version}.tgz`]).digest('hex')
        return [version, { name: '@acme/size', version, bin, dist: { tarball: `${url}/size-${version}.tgz`, shasum } }]
      }
      const versions = Object.fromEntries(VERSIONS.map(release))
      // Yarn refuses a version unless it is known to be a few days old.
      const time = Object.fromEntries(VERSIONS.map((one) => [one, '2020-01-01T00:00:00Z']))
      return page(
        'application/json',
        JSON.stringify({ name: '@acme/size', 'dist-tags': { latest: '2.0.0' }, versions, time }),
      )
    }
    if (path === '/simple/acme-size/') {
      const links = Object.keys(wheels).map((file) => `<a href="${url}${file}">${file.slice(1)}</a>`)
      return page('text/html', links.join('\n'))
    }
    const headers = { 'content-type': 'application/octet-stream' }
    return files[path] ? { status: 200, headers, body: files[path] } : { status: 404 }
  })
  onTestFinished(() => registry.close())
  return registry
}
