import { call } from '../stand-ins/model/index.js'

/** The inputs that ask for a repair of a pull request as it stands. */
export function repairOf({ repo, number, headSha: sha }) {
  const target = `${repo.fullName}#${number}`
  const receipt = { schema: 1, target, sha, verdict: 'blocked', critical: 1, issues: 0 }
  return {
    target: `repair:${target}@${sha}`,
    review: `- [CRITICAL] src/page.js:2 ends a page at limit\n<!-- aeon-review:${JSON.stringify(receipt)} -->`,
  }
}

export const addPull = (repo, more = {}) => repo.addPull({ files: { 'CHANGES.md': 'Paging\n' }, ...more })

export const shell = (command: string) => ['shell', { command }]

export const GIVE_UP = call('finish', { outcome: 'nothing-to-do', summary: 'Blocked.' })

/** What the tools answered to the model's last calls before its final reply. */
export const lastAnswers = ({ modelCalls }) => modelCalls.at(-1).toolResults.map(({ text }) => text)
