import type { Citation } from '../../core/citation.js'

/** `app.js:12`, `app.js#L12`, Python's `"app.py", line 12`, .NET's `App.cs:line 12` and PHP's `App.php(12)`. */
const FRAME = /(?<![\w./\\-])([\w./\\-]{1,200}\.\w{1,6})(?::|#L|", line |:line |\()([1-9]\d{0,6})/g
const MAX_FRAMES = 3

/** The lines of these files that a text points at, the innermost frame of a stack trace first. */
export function framesIn(text: string, files: string[]): Citation[] {
  const frames = [...text.matchAll(FRAME)].slice(0, 200).flatMap(([, given = '', line]) => {
    const path = given.replaceAll('\\', '/')
    // A deployed path may be longer or shorter than the repo's.
    const [file] = files
      .filter((known) => `/${path}`.endsWith(`/${known}`) || known.endsWith(`/${path}`))
      .sort((a, b) => Math.abs(a.length - path.length) - Math.abs(b.length - path.length))
    return file ? [{ path: file, line: Number(line) }] : []
  })
  return (text.includes('most recent call last') ? frames.reverse() : frames).slice(0, MAX_FRAMES)
}
