import { existsSync, readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'

const PACKAGE_ROOT = /^.*\/node_modules\/(?:@[^/]+\/)?[^/]+/

/** The notices of every package that has a file in the bundle. ncc's own list misses those in chunks. */
export function thirdPartyLicenses(bundledFiles: string[]) {
  const roots = new Set(bundledFiles.flatMap((file) => PACKAGE_ROOT.exec(file)?.[0] ?? []))
  const notices = [...roots]
    .filter((root) => existsSync(join(root, 'package.json')))
    .map((root) => {
      const { name, version, license, author } = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'))
      const texts = readdirSync(root)
        .filter((file) => /^(?:licen[cs]e|notice|copying)/i.test(file))
        .sort()
        .map((file) => readFileSync(join(root, file), 'utf8').replaceAll('\r\n', '\n').trim())
      if (texts.length === 0 && !license) throw new Error(`${name} states no licence`)
      const declared = `The package ships no licence file. It declares ${license}, by ${author?.name ?? author ?? 'its authors'}.`
      return `${name} ${version} (${license})\n\n${texts.join('\n\n') || declared}\n`
    })
  return [...new Set(notices)].sort().join(`\n${'-'.repeat(80)}\n\n`)
}
