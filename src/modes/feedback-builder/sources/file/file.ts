import { createReadStream } from 'node:fs'
import { realpath } from 'node:fs/promises'
import { Problem } from '../../../../core/errors.js'
import { sameName } from '../../../../core/repo.js'
import { isCommitted } from '../../../../workspace/committed.js'
import { locate } from '../../../../workspace/files.js'
import { itemsIn, readDocument } from '../formats/document.js'
import type { Envelope } from '../formats/envelope.js'
import { incomplete, morePages } from '../formats/paging.js'
import { readText } from '../formats/text.js'
import { issueOfTarget } from '../issues/listed.js'
import { Allowance } from '../limits.js'
import { SourceError, type SourceReader } from '../source.js'

/** A file in the workspace. */
export const file: SourceReader = {
  // A file that is committed to the target repo is no secret from its readers. Any other, such as a download, may be
  // private.
  isPrivate: async ({ repo, name }, { runner }) =>
    !sameName(repo, runner.repo) || !(await isCommitted(runner.workspace, name, runner.env)),
  async *read(source, { runner }) {
    const envelope = await readFile(source.name, runner.workspace)
    const more = morePages(envelope, envelope.entries.length)
    if (more) throw incomplete(more, envelope.entries.length)
    yield { status: 'file', items: itemsIn(envelope, issueOfTarget(source, runner.serverUrl)) }
  },
}

async function readFile(path: string, workspace: string): Promise<Envelope> {
  const allowance = new Allowance()
  const read = async (): Promise<string> =>
    readText(createReadStream((await locate(await realpath(workspace), path)).absolute), allowance)
  const text = await read().catch((error) => {
    if (error instanceof SourceError) throw error
    const advice = 'There is no such file in the workspace. Check out the repo first, or start a URL with https://.'
    throw new SourceError('missing', error instanceof Problem ? error.message : advice)
  })
  return readDocument(text, path, allowance)
}
