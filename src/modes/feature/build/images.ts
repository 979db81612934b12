import { type Halted, isHalted } from '../../../change/outcome.js'
import type { Proposal } from '../../../change/proposal.js'
import { addTo, type ChangeRequest } from '../../../change/request.js'
import type { ItemRef } from '../../../core/repo.js'
import { withoutQuery } from '../../../core/text/inert.js'
import { clip } from '../../../core/text/text.js'
import { downloadImages } from '../../../github/issues/uploads.js'
import type { Context } from '../../mode.js'

const UNSEEN_NAMED = 5

/** The images of an issue or comment that a writer has vouched for. */
export interface Pictures extends ItemRef {
  urls: string[]
}

/** Proposes a change with the pictures in view. One that cannot be shown is named, to the model and in the result. */
export async function proposeWithImages(
  request: ChangeRequest,
  pictures: Pictures | undefined,
  { github, pipeline }: Context,
): Promise<Proposal | Halted> {
  if (!pictures?.urls.length) return pipeline.propose(request)
  const { images, unseen } = await downloadImages(github, pictures, pictures.urls)
  const named = unseen.slice(0, UNSEEN_NAMED).map(({ url, why }) => `\`${clip(withoutQuery(url), 200)}\` (${why})`)
  if (unseen.length > UNSEEN_NAMED) named.push(`${unseen.length - UNSEEN_NAMED} more`)
  const which = `${unseen.length === 1 ? 'this image' : 'these images'}: ${named.join(', ')}.`
  const instruction = unseen.length > 0 ? `You cannot see ${which} If the task depends on that, ask.` : undefined
  const result = await pipeline.propose(addTo(request, { images, instruction }))
  if (unseen.length === 0 || !result.spent) return result
  const note = `The model did not see ${which}`
  if (isHalted(result)) return { ...result, reason: `${result.reason} ${note}` }
  return { ...result, body: { ...result.body, caveats: [...result.body.caveats, note] } }
}
