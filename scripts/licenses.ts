import { existsSync, readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'

const PACKAGE_ROOT = /^.*\/node_modules\/(?:@[^/]+\/)?[^/]+/
const LICENSE_FILE =
  /^(?!node_modules\/)(?:.*\/)?(?:licen[cs]e|notice|copying|copyright)[\w-]*(?:\.(?:md|txt|bsd|libcxx|mit))?$/i
const COPYRIGHT_COMMENT = /^[ \t/*!]+(Copyright\b.*?)[ \t*/]*\r?$/gm
/** How a source map names a file that its package took from another. */
const EMBEDDED_FILE = /node_modules\/((?:@[^/]+\/)?[^/]+)\/(?!.*node_modules\/)/

const read = (file: string | URL) => readFileSync(file, 'utf8').replaceAll('\r\n', '\n').trim()
const sortedSet = (items: string[]) => [...new Set(items)].sort()

function standardText(name: string, license: string, author = `the authors of ${name}`) {
  const file = new URL(`license-texts/${license}.txt`, import.meta.url)
  if (!existsSync(file)) throw new Error(`${name} ships no text for its licence (${license}). Add ${file.pathname}.`)
  return `Copyright (c) ${author.replace(/ [<(].*/, '')}\n\n${read(file)}`
}

function embeddedNotices(host: string, files: string[]) {
  const maps = files.map((file) => `${file}.map`).filter(existsSync)
  const sources: string[] = maps.flatMap((map) => JSON.parse(read(map)).sources)
  return sortedSet(sources.flatMap((source) => EMBEDDED_FILE.exec(source)?.[1] ?? [])).flatMap((name) => {
    const root = join('node_modules', name)
    if (!existsSync(root)) throw new Error(`${host} embeds ${name}. Install that too, so that its licence can be read.`)
    return packageNotices(root, []).map(({ title, text }) => ({ title: `${title}, inside ${host}`, text }))
  })
}

function packageNotices(root: string, files: string[]) {
  const { name, version, license = 'none stated', author } = JSON.parse(read(join(root, 'package.json')))
  const shipped = readdirSync(root, { recursive: true, encoding: 'utf8' }).filter((file) => LICENSE_FILE.test(file))
  // A package under "A AND B" tends to ship the text of A alone.
  const ids = license.replace(/[()]/g, '').split(' AND ')
  const unshipped = shipped.some((file) => !file.includes('/')) ? ids.slice(1) : ids
  const texts = [
    ...shipped.sort().map((file) => read(join(root, file))),
    ...unshipped.map((id) => standardText(name, id, author?.name ?? (author || undefined))),
  ].join('\n\n')
  // Minifying drops the comments that name further holders.
  const comments = files.flatMap((file) => [...read(file).matchAll(COPYRIGHT_COMMENT)].map(([, line]) => line))
  const holders = sortedSet(comments).filter((line) => !texts.includes(line))
  const title = [`${name} ${version} (${license})`, ...holders.map((line) => `  ${line}`)].join('\n')
  return [{ title, text: texts }, ...embeddedNotices(name, files)]
}

/** The notices of every package that has code in the bundle. ncc's own list misses those in chunks. */
export function thirdPartyLicenses(bundledFiles: string[]) {
  const files = bundledFiles.filter((file) => PACKAGE_ROOT.test(file) && existsSync(file))
  const notices = [...Map.groupBy(files, (file) => PACKAGE_ROOT.exec(file)[0])].flatMap((entry) =>
    packageNotices(...entry),
  )
  return [...Map.groupBy(notices, ({ text }) => text)]
    .map(([text, all]) => `${sortedSet(all.map(({ title }) => title)).join('\n')}\n\n${text}\n`)
    .sort()
    .join(`\n${'-'.repeat(80)}\n\n`)
}
