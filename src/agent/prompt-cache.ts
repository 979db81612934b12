import type { ContentBlockParam, MessageParam } from '@anthropic-ai/sdk/resources/messages'

/**
 * A copy of the conversation that asks for all of it to be cached. The mark goes on the last block, because Bedrock,
 * Vertex and the gateways in front of them refuse the request's own `cache_control`.
 */
export function cachedToTheEnd(messages: MessageParam[]): MessageParam[] {
  const last = messages.findLastIndex(({ role }) => role === 'user')
  return messages.map((message, index) => {
    if (index !== last || message.role !== 'user') return message
    const blocks = typeof message.content === 'string' ? [{ type: 'text', text: message.content }] : message.content
    const marked = { ...blocks.at(-1), cache_control: { type: 'ephemeral' } }
    return { ...message, content: [...blocks.slice(0, -1), marked] as ContentBlockParam[] }
  })
}
