import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { thirdPartyLicenses } from '../../scripts/licenses.js'
import { scratchFolder } from '../access/setup.js'
import { writeFiles } from '../stand-ins/runner-folders.js'

function noticeFor(manifest: object, files = {}) {
  const root = join(scratchFolder(), 'node_modules/@acme/widget')
  const json = JSON.stringify({ name: '@acme/widget', version: '1.0.0', ...manifest })
  writeFiles(root, { 'package.json': json, 'index.js': '', ...files })
  return thirdPartyLicenses([join(root, 'index.js')])
}

const embedding = (name: string) => ({
  'index.js.map': JSON.stringify({ sources: [`../node_modules/.pnpm/${name}@1.0.0/node_modules/${name}/lib/a.js`] }),
})

test.each([
  [{ license: 'MIT', author: 'Acme <dev@example.com>' }, {}, /Copyright \(c\) Acme\n\nPermission is hereby granted/],
  [{ license: 'MIT' }, { LICENSE: 'Own terms', 'vendor/qs/LICENSE.md': 'Other terms' }, /Own terms\n\nOther terms\n$/],
  [{ license: '(Apache-2.0 AND BSD-3-Clause)' }, { LICENSE: 'Own terms' }, /Own terms.*Redistribution and use/s],
  [{ license: 'MIT' }, { 'index.js': '/* Copyright 2020 Upstream */' }, /\(MIT\)\n {2}Copyright 2020 Upstream\n/],
  [{ license: 'MIT' }, embedding('entities'), /entities [\d.]+ \(BSD-2-Clause\), inside @acme\/widget/],
])('a package that declares %o and holds %o gets its whole notice', (manifest, files, notice) => {
  expect(noticeFor(manifest, files)).toMatch(notice)
})

test('the build stops at a licence whose text it does not have', () => {
  expect(() => noticeFor({})).toThrow('ships no text for its licence')
  expect(() => noticeFor({ license: 'MIT' }, embedding('unheard-of'))).toThrow('embeds unheard-of')
})

test('dist/ credits the packages of the main file and of each provider', () => {
  const notices = readFileSync('dist/licenses.txt', 'utf8')
  const names = [
    '@actions/core',
    'undici',
    '@aws-sdk/nested-clients',
    'google-auth-library',
    '@anthropic-ai/foundry-sdk',
  ]
  expect(names.filter((name) => !new RegExp(`^${name} \\d`, 'm').test(notices))).toEqual([])
})
