import { type ItemRef, repoParts } from '../../core/repo.js'
import type { GitHub } from '../client/client.js'
import { PULL_FIELDS, type Pull, type PullNode, toPull } from './pull.js'

/** What has been done about a pull request's labels and reviewers since it was opened. */
export interface LabelHistory {
  pull: Pull
  /** Each label that it has or once had. */
  labelsSoFar: string[]
  /** Someone has reviewed it, or has taken a reviewer off it. */
  reviewersSettled: boolean
}

export async function readLabelHistory(github: GitHub, { repo, number }: ItemRef): Promise<LabelHistory> {
  type Node = PullNode & { labelled: { nodes: { label: { name: string } }[] }; reviewed: { nodes: unknown[] } }
  const { repository } = await github.graphql<{ repository: { pullRequest: Node } }>(
    `query LabelHistory($owner: String!, $repo: String!, $number: Int!) {
      repository(owner: $owner, name: $repo) { pullRequest(number: $number) {
        ${PULL_FIELDS}
        labelled: timelineItems(first: 100, itemTypes: [LABELED_EVENT]) { nodes { ... on LabeledEvent { label { name } } } }
        reviewed: timelineItems(first: 1, itemTypes: [PULL_REQUEST_REVIEW, REVIEW_REQUEST_REMOVED_EVENT]) { nodes { __typename } }
      } }
    }`,
    { ...repoParts(repo), number },
  )
  const { labelled, reviewed } = repository.pullRequest
  const pull = toPull(repository.pullRequest)
  const labelsSoFar = [...pull.labels, ...labelled.nodes.map(({ label }) => label.name)]
  return { pull, labelsSoFar, reviewersSettled: reviewed.nodes.length > 0 }
}
