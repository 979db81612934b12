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
