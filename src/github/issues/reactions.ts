import type { GitHub } from '../client/client.js'

/** Puts 👀 on a comment, a review or a comment on a line. Only GraphQL can react to a review. */
export async function acknowledge(github: GitHub, nodeId: string): Promise<void> {
  const mutation =
    'mutation React($id: ID!) { addReaction(input: { subjectId: $id, content: EYES }) { reaction { content } } }'
  // Reacting twice does no harm, so there is nothing to look for before a retry.
  await github.writeOnce(
    () => github.graphql(mutation, { id: nodeId }),
    async () => undefined,
  )
}
