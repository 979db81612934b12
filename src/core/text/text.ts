import { createHash } from 'node:crypto'

export function oneLine(text: string): string {
  return text.replace(/\s+/g, ' ').trim()
}

/** Shortens to `max` characters without splitting a surrogate pair. */
export function clip(text: string, max: number): string {
  return text.length <= max ? text : `${text.slice(0, max - 1).replace(/[\ud800-\udbff]$/, '')}…`
}

/** Shortens long output from the middle: commands say what they do first and how it went last. */
export function headAndTail(text: string, max: number): string {
  if (text.length <= max) return text
  const head = Math.floor(max / 3)
  const gap = `\n[… ${text.length - max} characters left out …]\n`
  return (text.slice(0, head) + gap + text.slice(head - max)).toWellFormed()
}

/** Writes 12345 as `12,345`. `toLocaleString` would load locale data, which slows the start of every run. */
export function figure(amount: number): string {
  return String(amount).replace(/(?<!\.\d*)\B(?=(?:\d{3})+(?!\d))/g, ',')
}

export function count(amount: number, noun: string, plural = `${noun}s`): string {
  return `${figure(amount)} ${amount === 1 ? noun : plural}`
}

/** Lower-case ASCII words joined by hyphens. Empty when the text has none. */
export function slugify(text: string, max = 48): string {
  const words = text
    .normalize('NFKD')
    .replace(/\p{M}/gu, '')
    .toLowerCase()
    .match(/[a-z0-9]+/g)
  return (words ?? []).join('-').slice(0, max).replace(/-$/, '')
}

/** A short, stable digest. Work keys are made with it and stored on GitHub, so it must never change. */
export function digest(...parts: string[]): string {
  return createHash('sha256').update(parts.join('\0')).digest('hex').slice(0, 12)
}
