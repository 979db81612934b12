import { checkLength, forbidden, found, invalid } from '../errors.js'
import { same } from '../state/values.js'
import { itemToWrite } from './issues.js'
import { writingShape } from './shapes.js'

function checkComment(item, token, body: string) {
  if (!body.trim()) throw invalid('IssueComment', { field: 'body', message: 'Body cannot be blank' })
  checkLength('IssueComment', 'body', body)
  if (item.locked && !token.hasRole(item.repo, 'write'))
    throw forbidden('Unable to create comment because issue is locked.')
}

const withId = (comments, id: string) => found(comments.find((comment) => comment.id === Number(id)))

function remove({ repo, token, params }, holders) {
  const comment = withId(
    holders.flatMap(({ comments }) => comments),
    params.comment_id,
  )
  token.require(repo, `${comment.item.scope}:write`, same(comment.author, token.login) ? 'read' : 'write')
  const { comments } = comment.thread ?? comment.item
  comments.splice(comments.indexOf(comment), 1)
  return { status: 204 }
}

export const commentRoutes = {
  'POST /repos/{owner}/{repo}/issues/{issue_number}/comments': {
    answer(call) {
      const { token, body } = call
      const item = itemToWrite(call, 'read')
      checkComment(item, token, body.body)
      return { status: 201, body: writingShape(item.comment(body.body, { author: token.login })) }
    },
  },
  'PATCH /repos/{owner}/{repo}/issues/comments/{comment_id}': {
    answer({ repo, token, params, body }) {
      const comments = [...repo.items.values()].flatMap((item) => item.comments)
      const comment = withId(comments, params.comment_id)
      token.require(repo, `${comment.item.scope}:write`, same(comment.author, token.login) ? 'read' : 'write')
      checkComment(comment.item, token, body.body)
      return { body: writingShape(comment.edit(body.body, { actor: token.login })) }
    },
  },
  'DELETE /repos/{owner}/{repo}/issues/comments/{comment_id}': {
    answer: (call) => remove(call, [...call.repo.items.values()]),
  },
  'DELETE /repos/{owner}/{repo}/pulls/comments/{comment_id}': {
    answer: (call) =>
      remove(
        call,
        call.repo.pulls.flatMap(({ threads }) => threads),
      ),
  },
  'POST /repos/{owner}/{repo}/pulls/{pull_number}/comments/{comment_id}/replies': {
    needs: 'pull-requests:write',
    role: 'read',
    answer({ repo, token, params, body }) {
      // Only the comment that began a thread can be replied to.
      const openers = found(repo.item(params.pull_number)?.threads).map((thread) => thread.comments[0])
      const { thread, item, id } = withId(openers, params.comment_id)
      checkComment(item, token, body.body)
      const reply = thread.reply(body.body, { author: token.login })
      return { status: 201, body: { ...writingShape(reply), path: thread.path, in_reply_to_id: id } }
    },
  },
}
