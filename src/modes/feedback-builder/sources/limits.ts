import { count } from '../../../core/text/text.js'
import { SourceError } from './source.js'

const LIMITS = {
  byte: 50 * 1024 * 1024,
  page: 1000,
  item: 100_000,
  // JSON values or CSV cells. One can be written in two bytes, but takes far more memory once it is parsed.
  value: 2_000_000,
}

/** How much more may be read from a source, counted over all of its pages. */
export class Allowance {
  private readonly left = { ...LIMITS }

  take(unit: keyof typeof LIMITS, amount = 1): void {
    this.left[unit] -= amount
    if (this.left[unit] >= 0) return
    const excess = unit === 'byte' ? 'is over the limit of 50 MB' : `holds over ${count(LIMITS[unit], unit)}`
    throw new SourceError('too-large', `It ${excess}. Serve only open reports.`)
  }
}
