import { holdsCredential } from '../core/redact.js'
import type { Secrets } from '../core/secrets.js'
import type { Edit } from '../workspace/diff.js'

/** Whether an edit adds one of the run's secrets, a known kind of token, or anything that secretlint's rules find. */
export async function addsSecret({ path, added }: Edit, secrets: Secrets): Promise<boolean> {
  const content = `${added}\n${path}`
  if (secrets.appearIn(content) || holdsCredential(content)) return true
  const [{ lintSource }, { creator }] = await Promise.all([
    import('@secretlint/core'),
    import('@secretlint/secretlint-rule-preset-recommend'),
  ])
  // The model must not be able to switch the scan off with a comment.
  const rules = [{ id: '@secretlint/secretlint-rule-filter-comments', disabled: true }]
  const { messages } = await lintSource({
    source: { content, filePath: 'patch.txt', ext: '.txt', contentType: 'text' },
    options: { config: { rules: [{ id: creator.meta.id, rule: creator, rules }] }, noPhysicFilePath: true },
  })
  return messages.length > 0
}
