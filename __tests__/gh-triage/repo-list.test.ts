import { describe, expect, it } from 'vitest'
import { repoList } from '../../src/modes/repo-list.js'

const field = repoList({ repo: 'acme/home', serverUrl: 'https://git.acme.test' } as never)
const parse = (text) => field.parse(text).map(({ repo, description }) => [repo, description].filter(Boolean).join(': '))

describe('the repos input', () => {
  it.each([
    [undefined, ['acme/home']],
    ['a/b, c/d,', ['a/b', 'c/d']],
    ['a/b c/d', ['a/b', 'c/d']],
    ['["a/b", "c/d"]', ['a/b', 'c/d']],
    ['# Clients\r\n- a/b # the old one\r\n\r\n* `c/d`\r\n', ['a/b', 'c/d']],
    ['https://github.com/A/B.git\nhttps://git.acme.test/c/d/issues?q=x\ngit@github.com:e/f.git', ['A/B', 'c/d', 'e/f']],
    ['a/*, https://github.com/c/*, e/all', ['a/*', 'c/*', 'e/all']],
    ['a/b - a CLI - for HTTP/2, CI/CD', ['a/b: a CLI - for HTTP/2, CI/CD']],
    ['a/b, c/d — the site, e/f - the docs', ['a/b', 'c/d: the site', 'e/f: the docs']],
    ['# nothing yet', []],
  ])('reads %j', (text, repos) => expect(parse(text)).toEqual(repos))

  it.each(['widgets', '*/*', 'a/b*', 'a/b/c', 'https://gitlab.com/a/b', 'https://github.com/a', 'a/..'])(
    'refuses %j',
    (text) => expect(field.safeParse(`x/y\n${text}`).error?.issues).toMatchObject([{ params: { value: text } }]),
  )
})
