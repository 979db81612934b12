import { forbidden, notFound, unimplemented, Violation } from '../errors.js'
import { same } from '../state/values.js'
import { ownerOf, paged, plain, takes } from './fields.js'
import { listRepos } from './lists.js'

function findNode(id: string, { world, token }, type?: string) {
  const node = world.nodes.get(id)
  const repo = node?.type === 'Repository' ? node : node?.repo
  if (!token.sees(repo) || (type && node.type !== type)) {
    return notFound(`Could not resolve to a node with the global id of '${id}'`)
  }
  const scope = (node.item ?? node).scope
  return scope && !token.can(repo, `${scope}:read`) ? token.refusal : node
}

function findRepo(name: string, { world, token }) {
  const repo = world.repo(name) ?? world.repos.find((repo) => repo.formerNames.some((former) => same(former, name)))
  if (!token.sees(repo)) throw notFound(`Could not resolve to a Repository with the name '${name}'.`)
  return repo
}

function findOwner(login: string, { world }) {
  const name = world.repos.find((repo) => same(repo.owner, login))?.owner ?? (world.isUser(login) ? login : undefined)
  return name ? ownerOf({ owner: name, world }) : null
}

/** An App needs to be able to push, too. */
const mayResolve = ({ repo, item }, token) =>
  token.isUser ? token.hasRole(repo, 'write') || same(item.author, token.login) : token.can(repo, 'contents:write')

function resolveReviewThread(_, { input }, context) {
  const { token } = context
  const thread = findNode(input.threadId, context, 'PullRequestReviewThread')
  if (thread instanceof Error) throw thread
  token.require(thread.repo, 'pull-requests:write', 'read')
  if (mayResolve(thread, token)) return { thread: thread.resolve() }
  throw token.isUser
    ? forbidden(`${token.login} does not have the correct permissions to execute \`ResolveReviewThread\``)
    : token.refusal
}

const REACTABLE = ['IssueComment', 'PullRequestReview', 'PullRequestReviewComment']

/** On a pull request it takes that permission, even for a comment in the conversation. A repeat changes nothing. */
function addReaction(_, { input: { subjectId, content } }, context) {
  const subject = findNode(subjectId, context)
  if (subject instanceof Error) throw subject
  if (!REACTABLE.includes(subject.type)) throw unimplemented(`a reaction to a ${subject.type}`)
  context.token.require(subject.repo, `${subject.item.scope}:write`, 'read')
  subject.reactions = [...new Set([...(subject.reactions ?? []), content])]
  return { reaction: { content } }
}

const account = plain('login')

const owner = {
  ...account,
  // By default a user's list also holds other people's repos that they work on.
  repositories: paged('ownerAffiliations orderBy', ({ login }, args, context) => {
    const wanted = args.ownerAffiliations ?? ['OWNER', 'COLLABORATOR']
    const affiliated = (repo) =>
      same(repo.owner, login) ? wanted.includes('OWNER') : wanted.includes('COLLABORATOR') && repo.grantOf(login)
    return listRepos(context.world.repos.filter(affiliated), args, context)
  }),
}

export const rootTypes = {
  Query: {
    viewer: (_, __, { token }) => ({ type: 'User', login: token.login }),
    node: takes('id', (_, { id }, context) => findNode(id, context)),
    nodes: takes('ids', (_, { ids }, context) => {
      if (ids.length > 100) throw new Violation(200, 'You may not provide more than 100 node ids.', 'ARGUMENT_LIMIT')
      context.items += ids.length
      return ids.map((id) => findNode(id, context))
    }),
    repository: takes('owner name', (_, { owner, name }, context) => findRepo(`${owner}/${name}`, context)),
    repositoryOwner: takes('login', (_, { login }, context) => findOwner(login, context)),
  },
  Mutation: { resolveReviewThread: takes('input', resolveReviewThread), addReaction: takes('input', addReaction) },
  User: owner,
  Organization: owner,
  Bot: account,
}
