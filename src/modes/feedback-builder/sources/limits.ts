import { count } from '../../../core/text/text.js'
import { SourceError } from './source.js'

const LIMITS = {
  byte: 50 * 1024 * 1024,
  page: 1000,
  item: 100_000,
  // Each one takes far more memory than the two bytes that it can be written in.
  value: 2_000_000,
}

/** What a source may still hold, over all its pages. */
export class Allowance {
  private readonly left = { ...LIMITS }

  take(unit: keyof typeof LIMITS, amount = 1): void {
    this.left[unit] -= amount
    if (this.left[unit] >= 0) return
    const excess = unit === 'byte' ? 'is over the limit of 50 MB' : `holds over ${count(LIMITS[unit], unit)}`
    throw new SourceError('too-large', `It ${excess}. Serve only open reports.`)
  }
}
