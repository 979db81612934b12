import { z } from 'zod'
import { Problem } from '../core/errors.js'
import { splitList } from '../core/text/lists.js'

// The pieces that input schemas are made of. A blank input arrives as `undefined`.
// Each message completes the sentence `Input "name" is "value": …`.

export const optionalText = z.string().optional()

export const flag = z
  .stringbool({ truthy: ['true', 'yes', 'on'], falsy: ['false', 'no', 'off'], error: 'use true or false.' })
  .default(false)

/** One of some words, in any letter case. */
export function oneOf<const T extends string>(words: readonly T[]): z.ZodType<T, string> {
  const advice = `use one of: ${words.join(', ')}.`
  return z
    .string(advice)
    .transform(parsedBy((value) => words.find((word) => word.toLowerCase() === value.toLowerCase()) ?? refuse(advice)))
}

export function wholeNumber(min: number, max: number): z.ZodType<number, string> {
  const inRange = (value: string): boolean => /^\d+$/.test(value) && Number(value) >= min && Number(value) <= max
  return z.string().refine(inRange, `use a whole number from ${min} to ${max}.`).transform(Number)
}

export function positiveNumber(max: number): z.ZodType<number, string> {
  const inRange = (value: string): boolean => /^\d*\.?\d+$/.test(value) && Number(value) > 0 && Number(value) <= max
  return z.string().refine(inRange, `use a number above 0 and at most ${max}, such as 2.5.`).transform(Number)
}

/** A list whose entries are each parsed, and each complained about, on their own. */
export function listOf<T>(
  split: (text: string) => string[],
  parse: (entry: string) => T,
): z.ZodType<T[], string | undefined> {
  return z
    .string()
    .default('')
    .transform((text, context) => split(text).map((entry) => parsedBy(parse)(entry, context)))
}

export const names = listOf(splitList, (name) => name)

/** Adapts a plain parser, which calls `refuse`, to `z.string().transform`. */
export function parsedBy<T>(parse: (value: string) => T): (value: string, context: z.RefinementCtx) => T {
  return (value, context) => {
    try {
      return parse(value)
    } catch (error) {
      if (!(error instanceof Problem)) throw error
      context.addIssue({ code: 'custom', message: error.message, params: { value } })
      return z.NEVER
    }
  }
}

export function refuse(advice: string): never {
  throw new Problem(advice)
}
