import { Reader } from '../../../agent/reader.js'
import type { Citation } from '../../../core/citation.js'
import { remember } from '../../../core/collections.js'
import type { Secrets } from '../../../core/secrets/secrets.js'
import { digest, oneLine } from '../../../core/text/text.js'
import type { Thread } from '../../../github/pulls/review-threads.js'
import { isTestFile } from '../../../proof/test-files.js'
import { type Checkout, splitAtNul } from '../../../workspace/checkout.js'
import type { Judgement, Search } from '../state.js'

const MAX_LINES_KEPT = 150

interface Found {
  hash: string
  /** Undefined when there are too many to be of use. */
  lines: (Citation & { text: string })[] | undefined
}

/** What code, rather than the model, asks of the head commit. */
export class Head {
  private blobs: Promise<Map<string, string>> | undefined
  private readonly files = new Map<string, Promise<string[]>>()
  private readonly matches = new Map<string, Promise<Found>>()

  constructor(
    readonly checkout: Checkout,
    private readonly secrets: Secrets,
  ) {}

  /**
   * Changes when one of the files does, or when a search finds other lines: "nothing calls it" rests on those.
   * "Nothing tests it" rests on every test file, read or not.
   */
  async fingerprint({ paths, searches, claims }: Pick<Judgement, 'paths' | 'searches' | 'claims'>): Promise<string> {
    this.blobs ??= this.listBlobs()
    const blobs = await this.blobs
    const found = await Promise.all(searches.map(async (search) => (await this.search(search)).hash))
    const untested = claims.some(({ kind, verdict }) => kind === 'missing-test' && verdict && verdict !== 'refuted')
    const tests = untested ? [[...blobs].filter(([path]) => isTestFile(path)).join()] : []
    return digest(...paths.map((path) => blobs.get(path) ?? ''), ...found, ...tests)
  }

  /** A hash of the lines that a thread is on, whatever their number or indentation. */
  async anchor({ path, line }: Thread): Promise<string | undefined> {
    if (!line) return undefined
    const around = (await this.lines(path)).slice(Math.max(line - 2, 0), line + 1)
    return around.length > 0 ? digest(path, ...around.map(oneLine)) : undefined
  }

  /** Empty for a file that is not there. */
  lines(path: string): Promise<string[]> {
    const { checkout } = this
    return remember(this.files, path, async () =>
      (await checkout.files()).includes(path) ? (await checkout.show(checkout.sha, path)).split('\n') : [],
    )
  }

  /** The commit that last changed a line. Undefined if that is the first commit, or older than what was fetched. */
  async blame({ path, line }: Citation): Promise<string | undefined> {
    const { checkout } = this
    await checkout.deepen()
    const output = await checkout.git(['blame', '--porcelain', `-L${line},${line}`, checkout.sha, '--', path])
    return /^boundary$/m.test(output) ? undefined : output.slice(0, output.indexOf(' '))
  }

  /** Each search is made once, however many comments need it. */
  search({ pattern, path, ignore_case: ignoreCase = false }: Search): Promise<Found> {
    return remember(this.matches, JSON.stringify([pattern, path, ignoreCase]), async () => {
      const hits = await new Reader(this.checkout, this.secrets).matches(pattern, path, ignoreCase)
      const hash = digest(hits.map((hit) => `${hit.path}:${hit.text}`).join('\n'))
      return { hash, lines: hits.length <= MAX_LINES_KEPT ? hits : undefined }
    })
  }

  private async listBlobs(): Promise<Map<string, string>> {
    const rows = splitAtNul(await this.checkout.git(['ls-tree', '-r', '-z', this.checkout.sha]))
    return new Map(rows.map((row) => [row.slice(row.indexOf('\t') + 1), row.slice(0, row.indexOf('\t'))]))
  }
}
