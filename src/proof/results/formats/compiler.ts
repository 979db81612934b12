import type { TestReport } from '../test-result.js'
import { errorsByFile, type Source } from './reader.js'

/** Errors that stop a build before any runner can report. Each pattern's group is the file. */
const ERRORS = [
  // javac under Maven, and kotlinc
  /^\[ERROR\] (\S+):\[\d+,\d+\] .*(?:\n(?:\[ERROR\])? {2,}\S.*)*/gm,
  /^e: (\S+?\.kts?):.*/gm,
  // javac, gcc and clang, and the linker
  /^(\S+?\.(?:java|c|cc|cpp|h|hpp)):\d+(?::\d+)?: (?:fatal )?error: .*(?:\n.*(?=\n *\^$))?(?:\n +\S.*){0,4}/gm,
  /^(?:\S*ld: )?(\S+?\.(?:c|cc|cpp)):\S+ undefined reference to .*/gm,
  // tsc and the .NET compilers
  /^(\S+?)\(\d+,\d+\): error [A-Z]+\d+: .*/gm,
  // PHPUnit 10 and later
  /^Message: {2}.*\nLocation: (\S+\.php):\d+$/gm,
  // deno, whose report leaves out a file that did not load
  /^(\S+) \(uncaught error\)\nerror: .*/gm,
  /^(?:TS\d+ \[ERROR\]:|error: (?:Module not found|The module's source|SyntaxError)).*\n(?:.+\n){0,3}? +at (file:\S+?):\d+:\d+$/gm,
]

/** Compile errors in the repo's own files, from a command's output. */
export function read(text: string, source: Source): TestReport {
  const matches = ERRORS.flatMap((pattern) => [...text.matchAll(pattern)])
  return { tests: [], loadFailures: errorsByFile(matches, source).filter(({ file }) => file) }
}
