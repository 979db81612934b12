import type { Secrets } from '../../core/secrets/secrets.js'
import { clip } from '../../core/text/text.js'
import type { Checkout } from '../../workspace/checkout.js'
import { addTo, type ChangeRequest } from '../request.js'
import { changelogRule } from './changelog.js'
import { titlesToImitate } from './titles.js'

const TITLE_RULE =
  'Start your title with a prefix in the form of the recent titles in the untrusted block, such as a type with its scope.'

/** Adds the repo's conventions that code cannot apply itself: a changelog entry, and the prefix of the title. */
export async function withHouseRules(
  request: ChangeRequest,
  base: Checkout,
  subjects: string[],
  secrets: Secrets,
): Promise<ChangeRequest> {
  const titles = titlesToImitate(subjects).map((title) => clip(secrets.cleanPlain(title), 100))
  const titleRule = { instruction: TITLE_RULE, evidence: `Recent titles in this repo:\n${titles.join('\n')}` }
  const changelog = await changelogRule(await base.files(), (path) => base.show(base.sha, path))
  return addTo(addTo(request, changelog), titles.length > 0 ? titleRule : undefined)
}
