import { posix } from 'node:path'

const SOURCE = /\.(?:java|kt|scala|groovy|py|php|cs|fs|vb|rb)$/

/** Finds the repo's file behind a path or a class name in a report. */
export class RepoFiles {
  private readonly all: Set<string>
  private readonly byStem: Map<string, string[]>

  constructor(
    private readonly tree: string,
    files: string[],
  ) {
    this.all = new Set(files)
    this.byStem = Map.groupBy(files, (file) => posix.parse(file).name)
  }

  has(file: string): boolean {
    return this.all.has(file)
  }

  /** A path, absolute or from `cwd`, as one from the root. Undefined if it is not the repo's. */
  at(path: string | undefined, cwd: string): string | undefined {
    if (!path) return undefined
    const plain = path.startsWith('file://') ? decodeURIComponent(path.slice('file://'.length)) : path
    const file = posix.relative(this.tree, posix.resolve(cwd, plain))
    if (this.has(file)) return file
    return posix.isAbsolute(plain) ? undefined : this.endingIn(posix.normalize(plain), cwd)
  }

  /** The one file whose path ends so. Of several, the one nearest to `cwd`. */
  endingIn(tail: string, cwd: string): string | undefined {
    const named = this.byStem.get(posix.parse(tail).name) ?? []
    const matches = named.filter((file) => `/${file}`.endsWith(`/${tail}`))
    return this.nearest(matches, cwd)
  }

  /** The file of a class or module, such as `org.shop.CartTest$Empty` or `tests.test_cart.CartTest`. */
  defining(name: string, cwd: string): string | undefined {
    const parts = name.replace(/[$+].*/, '').split(/[.\\]/, 30)
    for (let end = parts.length; end > 0; end--) {
      const sources = (this.byStem.get(parts[end - 1] ?? '') ?? []).filter((file) => SOURCE.test(file))
      const path = `/${parts.slice(0, end).join('/')}.`
      const inPackage = sources.filter((file) => `/${file}`.includes(path))
      if (sources.length > 0) return this.nearest(inPackage.length > 0 ? inPackage : sources, cwd)
    }
    return undefined
  }

  private nearest(files: string[], cwd: string): string | undefined {
    if (files.length < 2) return files[0]
    for (let folder = posix.relative(this.tree, cwd); ; folder = posix.dirname(folder)) {
      const inside = files.filter((file) => file.startsWith(`${folder}/`))
      if (inside.length > 0 || folder === posix.dirname(folder)) return inside.length === 1 ? inside[0] : undefined
    }
  }
}
