import * as md from '../../core/text/markdown.js'

// The model's cautions close the summary, which each later commit rewrites. The warnings under a proof are written by
// code, and no model can remove them.

const WARNING = /^> \[!WARNING\]\n(?:>.*\n?)*/m

/** `cautions` are Markdown, one line each. One that another repeats is left out. */
export function withCautions(summary: string, cautions: (string | undefined)[]): string {
  const all = [...new Set(cautions)].flatMap((caution) => caution || [])
  const lines = all.filter((caution) => !all.some((other) => other !== caution && other.includes(caution)))
  return md.blocks([summary, lines.length > 0 && `> [!WARNING]\n${lines.map((line) => `> ${line}`).join('\n>\n')}`])
}

/** Takes apart what `withCautions` wrote. */
export function splitCautions(markdown: string): { summary: string; cautions: string[] } {
  const lines = WARNING.exec(markdown)?.[0].split('\n').slice(1) ?? []
  return { summary: markdown.replace(WARNING, '').trim(), cautions: lines.map((line) => line.slice('> '.length)) }
}
