import * as md from '../../../core/text/markdown.js'
import { clip, figure, oneLine } from '../../../core/text/text.js'

const BAR_HEIGHT = 26
/** GitHub's accent blue, which shows on its light and dark themes alike. */
const COLOUR = '#4493f8'
const HIDDEN_AXIS = { showLabel: false, showTick: false, showAxisLine: false }

/** A Mermaid chart of horizontal bars, which GitHub draws. The names may be outside text. */
export function barChart(bars: [name: string, amount: number][]): string {
  const config = {
    xyChart: { width: 900, height: BAR_HEIGHT * (bars.length + 1), xAxis: { showTick: false }, yAxis: HIDDEN_AXIS },
    themeVariables: { xyChart: { plotColorPalette: COLOUR, backgroundColor: 'transparent' } },
  }
  const captions: string[] = []
  for (const [name, amount] of bars) {
    let caption = `${plain(name)} (${figure(amount)})`
    // Bars with one caption would be drawn as one.
    while (captions.includes(caption)) caption = `·${caption}`
    captions.push(caption)
  }
  const amounts = bars.map(([, amount]) => amount)
  const lines = [
    `---\nconfig: ${JSON.stringify(config)}\n---`,
    'xychart-beta horizontal',
    `  x-axis [${captions.map((caption) => `"${caption}"`).join(', ')}]`,
    `  y-axis 0 --> ${Math.max(1, ...amounts)}`,
    `  bar [${amounts.join(', ')}]`,
  ]
  return md.codeBlock(lines.join('\n'), 'mermaid')
}

/** Mermaid has no escape that works in every position, so only characters that mean nothing to it are kept. */
function plain(name: string): string {
  return clip(oneLine(name.replace(/[^\p{L}\p{M}\p{N}\p{So} _:./+!?'()-]/gu, ' ')), 32)
}
