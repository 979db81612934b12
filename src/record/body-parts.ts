import { marker } from './markers.js'

// A stored format. The parts of a pull request's body that a later commit can outdate lie between hidden lines, so
// that they can be rewritten while ticked boxes and a person's own notes stay.

export type PartName = 'warnings' | 'summary' | 'changes' | 'proof'

const END = '<!-- aeon-end -->'

export function bodyPart(name: PartName, markdown: string): string {
  return `${marker('part', name)}\n${markdown}\n\n${END}`
}

export function readPart(body: string, name: PartName): string | undefined {
  return patternOf(name).exec(body)?.[1]?.trim()
}

/** A part that is missing is added: warnings at the top, and any other at the end. Empty text removes a part. */
export function withPart(body: string, name: PartName, markdown: string): string {
  const part = markdown && bodyPart(name, markdown)
  if (patternOf(name).test(body)) return body.replace(patternOf(name), () => part).trim()
  return (name === 'warnings' ? `${part}\n\n${body}` : `${body}\n\n${part}`).trim()
}

/** If a part's end marker was cut off or edited away, the part runs to our next marker or to the end of the body. */
function patternOf(name: PartName): RegExp {
  return new RegExp(`^${marker('part', name)}([^]*?)(?:^${END}|(?=^<!-- aeon-)|(?![^]))`, 'm')
}
