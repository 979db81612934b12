// A pull request as the action would have opened it, without the run that takes.
import { pullBody } from '../../src/change/publish/pull-body.js'
import { commitMessage } from '../../src/record/commit-message.js'
import { stamp } from '../../src/record/stamp.js'
import { call, inTurn } from '../stand-ins/model/index.js'
import { finish, NEW_TEST, SAMPLE_FILES } from '../support/sample.js'

export const US = { author: 'github-actions[bot]' }
export const WRITER = { author: 'maintainer' }

const PAGE = 'src/page.js'
export const FIXED_PAGE = SAMPLE_FILES[PAGE].replace('offset, limit)\n}', 'offset, offset + limit)\n}')
/** The line that the fix changes, changed in another way. */
export const COPYING_PAGE = SAMPLE_FILES[PAGE].replace('items.slice', '[...items].slice')
export const MERGED_PAGE = FIXED_PAGE.replace('items.slice', '[...items].slice')

export function addOurPull(repo, { mode = 'feature', said = (text: string) => text, files = {}, ...more } = {}) {
  const name = `work-${repo.lastNumber + 1}`
  const [head, label] = mode === 'feature' ? [`feat/${name}`, 'agent-feature'] : [`feedback/${name}`, 'agent-feedback']
  const ours = stamp({ mode, name, keys: [name] }, 'red-green')
  const text = { title: 'fix: end a page after the offset', summary: said('Later pages are whole.'), caveats: [] }
  const changed = { [PAGE]: FIXED_PAGE, [NEW_TEST[1].path]: NEW_TEST[1].content, ...files }
  const changes = Object.keys(changed).map((path) => ({ path, change: 'Changed' }))
  repo.commit(head, changed, { ...US, message: commitMessage(text, ours) })
  const body = pullBody({ stamp: ours, body: text, change: { writeUp: { changes } } }, {})
  return repo.addPull({ ...US, title: text.title, body, head, labels: [label], ...more })
}

export const addOurCommit = (pull, kind: string, files = {}) =>
  pull.repo.commit(pull.head, files, {
    ...US,
    message: commitMessage(
      { title: 'fix: mend it', summary: 'Mended.', caveats: [] },
      stamp({ mode: 'feature', name: kind, kind, keys: [kind] }, 'checks'),
    ),
  })

const WHOLE = { pull: { summary: 'Later pages are whole, as described anew.' } }

/** A builder that adds one file to a pull request. */
export const addsNotes = (extra = {}, path = 'NOTES.md') =>
  inTurn(
    call('write', { path, content: 'Notes\n' }),
    finish([path], { type: 'docs', title: 'Add notes', summary: 'Notes say how.', extra: { ...WHOLE, ...extra } }),
  )

export const resolved = finish(undefined, { summary: 'Kept the copy and the new end.', extra: WHOLE })
export const resolves = inTurn(call('write', { path: PAGE, content: MERGED_PAGE }), resolved)
