import { found } from '../errors.js'

// The texts are made up. The keys and placeholders are GitHub's.
const LICENSES = [
  { key: 'mit', spdx_id: 'MIT', name: 'MIT License', holder: '(c) [year] [fullname]' },
  { key: 'isc', spdx_id: 'ISC', name: 'ISC License', holder: '(c) [year] [fullname]' },
  { key: 'bsd-3-clause', spdx_id: 'BSD-3-Clause', name: 'BSD 3-Clause License', holder: '(c) [year], [fullname]' },
  { key: 'apache-2.0', spdx_id: 'Apache-2.0', name: 'Apache License 2.0', holder: '[yyyy] [name of copyright owner]' },
  {
    key: 'gpl-3.0',
    spdx_id: 'GPL-3.0',
    name: 'GNU General Public License v3.0',
    holder: '(C) <year>  <name of author>',
  },
].map(({ holder, ...license }) => ({
  ...license,
  body: `${license.name}\n\nCopyright ${holder}\n\nThe terms go here.\n`,
}))

const CODES = [
  { key: 'contributor_covenant', name: 'Contributor Covenant' },
  { key: 'citizen_code_of_conduct', name: 'Citizen Code of Conduct' },
].map((code) => ({ ...code, body: `# ${code.name}\n\nBe kind. Report problems to [INSERT CONTACT METHOD].\n` }))

const withKey = (documents, wanted: string) => ({
  body: found(documents.find(({ key }) => key === wanted.toLowerCase())),
})

export const templateRoutes = {
  'GET /licenses/{license}': { answer: ({ params }) => withKey(LICENSES, params.license) },
  'GET /codes_of_conduct/{key}': { answer: ({ params }) => withKey(CODES, params.key) },
}
