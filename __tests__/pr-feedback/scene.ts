// A pull request under review, and a model that says of each comment what the test told it to.
import { call, calls, inTurn, type ModelRequest, type Script } from '../stand-ins/model/index.js'
import { byRole, finish, INSTANT_COMMANDS, SAMPLE_FILES } from '../support/sample.js'
import type { World, WorldOptions } from '../support/world.js'

export const BOT = 'review-bot[bot]'
export const PAGE = { path: 'src/page.js', line: 2 }
export const SIZE = { path: 'src/size.js', line: 2 }

export const PULL_FILES = {
  'src/page.js': '// One page of a list.\nexport const page = (items, offset, limit) => items.slice(offset, limit)\n',
  'src/size.js': '// How long a list is.\nexport const size = (items = []) => items.length\n',
}

export const BUG = {
  claim: 'Later pages come back short',
  kind: 'bug',
  verdict: 'confirmed',
  evidence: [PAGE],
  answer: 'Offset 2 with limit 2 gives an empty page.',
  fix: 'end the slice at offset + limit',
}
export const FALSE_ALARM = {
  claim: 'Throws without a list',
  kind: 'bug',
  verdict: 'refuted',
  evidence: [SIZE],
  answer: 'The parameter defaults to an empty list.',
}

type Claims = object[] | Script

/** The words under judgement, without the thread's earlier comments or the list of other threads. */
export const subjectOf = (request: ModelRequest) =>
  /^From \S+:\n\n<untrusted>\n([\s\S]*?)<\/untrusted>/m.exec(request.firstUserText)[1]

/** Answers with the claims of the first key that the comment contains, and with none if there is no such key. */
export const judging =
  (answers: Record<string, Claims>): Script =>
  (request) => {
    const claims = Object.entries(answers).find(([words]) => subjectOf(request).includes(words))?.[1] ?? []
    return typeof claims === 'function' ? claims(request) : claimsCall(claims)
  }

export const claimsCall = (claims: object[]) => call('claims', { claims: claims.map((claim) => ({ at: 1, ...claim })) })

export const reviewOptions = (answers: Record<string, Claims> = {}, more: WorldOptions = {}, finish?: Script) => ({
  ...more,
  repo: { files: SAMPLE_FILES, collaborators: { maintainer: 'admin', reviewer: 'write' }, ...more.repo },
  script: byRole({ claims: judging({ short: [BUG], throws: [FALSE_ALARM], ...answers }), finish }),
  inputs: { mode: 'pr-feedback', 'pull-request': 1, 'allowed-bots': BOT, ...INSTANT_COMMANDS, ...more.inputs },
})

export function addPull(world: World, options = {}) {
  const pull = world.repo.addPull({ author: 'maintainer', head: 'paging', files: PULL_FILES, ...options })
  pull.checkRun({ name: 'build', conclusion: 'success' })
  return pull
}

export const trueThread = (pull, more = {}) => pull.thread({ ...PAGE, author: BOT, body: 'Pages are short.', ...more })
export const falseThread = (pull, more = {}) => pull.thread({ ...SIZE, author: BOT, body: 'This throws.', ...more })
export const idOf = (thread) => `t${thread.comments[0].id}`
export const NO_CACHE = { env: { ACTIONS_CACHE_URL: undefined } }

const idsIn = (request) => request.firstUserText.match(/^(?:t\d+(?:-\d+)?|check-[\w-]+)(?=:)/gm)
export const edit = (path, old, text) => calls([['edit', { path, old, new: text }]])
export const handIn =
  (path, pick = (ids) => ids) =>
  (request) =>
    finish([path], { extra: { fixed: pick(idsIn(request)) } })
export const MEND = edit(PAGE.path, 'slice(offset, limit)', 'slice(offset, offset + limit)')
export const mend = inTurn(MEND, handIn(PAGE.path))
