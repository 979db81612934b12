import type { MarkdownIt } from 'markdown-it' with { 'resolution-mode': 'import' }

export function markdownIt(): (options: { html: boolean; maxNesting: number }) => MarkdownIt
export function commonWords(): string[]
