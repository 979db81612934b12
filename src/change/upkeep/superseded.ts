import { hasInlineTests, likelyTestFiles, mixInlineTests, testSide } from '../../proof/change-parts.js'
import { type CheckRun, isFailed, type NamedTest } from '../../proof/check-run.js'
import type { Workbench } from '../../proof/workbench.js'
import type { FileChange } from '../../workspace/diff.js'
import { type ChangedText, readTexts, withContent } from '../../workspace/hunks.js'
import type { Merge } from '../../workspace/merge.js'

/** Whether the base passes a pull request's tests without the rest of it, as when its fix has landed in another way. */
export async function basePassesTests(bench: Workbench, merge: Merge): Promise<boolean> {
  const { checkout } = bench
  const [own, base] = await Promise.all([readTexts(checkout, { tree: merge.tree, files: merge.own }), bench.base])
  const paths = likelyTestFiles(own).map(({ path }) => path)
  if (paths.length === 0) return false
  const onBase = async (file: ChangedText): Promise<FileChange[]> => {
    if (hasInlineTests(file)) {
      const code = await checkout.show(checkout.sha, file.path).catch(() => '')
      return [await withContent(checkout, file, mixInlineTests(code, file.after))]
    }
    // Where both sides edited the same tests, it is the pull request's version that has to pass.
    return merge.conflicts.includes(file.path) ? [file] : merge.files.filter(({ path }) => path === file.path)
  }
  const files = (await Promise.all(testSide(own, base).map(onBase))).flat()
  const run = await bench.runChecks("the base, with the pull request's tests", files, { only: paths })
  return allPassed(run, base, paths, files.length === 0)
}

/** `paths` are the pull request's test files. `isOnBase` says that the base has the very same ones. */
export function allPassed(run: CheckRun, base: CheckRun, paths: string[], isOnBase: boolean): boolean {
  const tests = [...run.tests.values()]
  const isNew = ({ id }: NamedTest): boolean => !base.tests.has(id)
  // Some runners name no files.
  const own = tests.filter((test) => (test.file ? paths.includes(test.file) : isOnBase || isNew(test)))
  const brokeNothing = tests.filter(isFailed).every(({ id }) => base.tests.get(id)?.status === 'failed')
  const ranToTheEnd =
    run.loadFailures.length === 0 && run.commands.every(({ passed, namedFailure }) => passed || namedFailure)
  const isFine = (test: NamedTest): boolean => test.status === 'passed' || !(isFailed(test) || isNew(test))
  return ranToTheEnd && brokeNothing && own.some(({ status }) => status === 'passed') && own.every(isFine)
}
