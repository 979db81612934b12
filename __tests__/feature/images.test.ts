import { expect, test } from 'vitest'
import { imageUrlsIn } from '../../src/core/text/image-urls.js'
import { downloadImages, isUpload } from '../../src/github/issues/uploads.js'
import { connect, REPO } from '../github/connect.js'
import { issueEvent } from '../support/issue-event.js'
import { approvedIssue, featureWorld, minutesAgo, part } from './support.js'

function png(width = 800, bytes = 100) {
  const file = Buffer.alloc(bytes)
  Buffer.from('89504e470d0a1a0a0000000d49484452', 'hex').copy(file)
  file.writeUInt32BE(width, 16)
  file.writeUInt32BE(400, 20)
  return file
}

test('images are found in Markdown and HTML, and not in code or links', () => {
  const text =
    '![a](one) <img width="8" src="two?a&amp;b">\n\n<p><img src=three></p>\n\n![b][ref] `![c](no)` [d](no)\n\n[ref]: four'
  expect(imageUrlsIn(text)).toEqual(['one', 'two?a&b', 'three', 'four'])
})

test.each([
  ['https://github.com/user-attachments/assets/0a-1b', 'https://github.com', true],
  ['https://github.com/acme/api/assets/12/0a-1b', 'https://github.com', true],
  ['https://user-images.githubusercontent.com/1/a.png', 'https://github.com', true],
  ['https://media.git.example.com/user/5/files/0a-1b', 'https://git.example.com', true],
  ['https://user-images.githubusercontent.com/1/a.png', 'https://git.example.com', false],
  ['https://github.com/acme/api/raw/main/a.png', 'https://github.com', false],
  ['https://github.com.example.com/user-attachments/assets/0a', 'https://github.com', false],
  ['http://github.com/user-attachments/assets/0a', 'https://github.com', false],
  ['docs/a.png', 'https://github.com', false],
])('%s is an upload on %s: %s', (url, server, expected) => {
  expect(isUpload(url, server)).toBe(expected)
})

test('each image that cannot be sent gets its reason, and no request carries the token', async () => {
  const { github, repo, issue, server } = await connect()
  const moved = repo.upload(png())
  server.intercept(({ url }) => moved.endsWith(url) && { status: 302, headers: { location: '/elsewhere' } })
  const bad = {
    [`${server.serverUrl}/elsewhere.png`]: 'it was not uploaded to GitHub',
    [moved]: "it redirects away from GitHub's uploads",
    [`${server.serverUrl}/user-attachments/assets/gone`]: 'GitHub answered 404',
    [repo.upload(Buffer.from('<svg/>'))]: 'it is not a PNG, JPEG, GIF or WebP image',
    [repo.upload(png(8001))]: 'it is over 8000 pixels long',
    [repo.upload(png(800, 3_750_001))]: 'it is over 3.75 MB',
  }
  const good = Array.from({ length: 6 }, () => repo.upload(png()))
  const { images, unseen } = await downloadImages(github, { repo: REPO, number: issue.number }, [
    ...Object.keys(bad),
    ...good,
  ])
  expect(images.map(({ url }) => url)).toEqual(good.slice(0, 5))
  expect(unseen.map(({ why }) => why)).toEqual([...Object.values(bad), 'only 5 images are sent'])
  const downloads = server.requests.filter(({ kind }) => kind === 'rest')
  expect(downloads.filter(({ operation, headers }) => operation !== 'upload' || headers.authorization)).toEqual([])
})

test("an approved issue's screenshot reaches the model from a private repo, and one that cannot is named", async () => {
  const world = await featureWorld({ repo: { private: true }, inputs: { 'max-cost-usd': 1 } })
  const [shot, text, late] = [png(800, 3_000_000), Buffer.from('text'), png()].map((file) => world.repo.upload(file))
  const issue = approvedIssue(world.repo, {
    body: `<img width="800" alt="Image" src="${shot}" />\r\n\r\n![b](${text})`,
  })
  issue.comment(`![c](${late})`, { at: minutesAgo(1) })

  const run = await world.run({}, issueEvent(issue))

  const sent = run.modelCalls[0].body.messages[0].content.filter(({ type }) => type === 'image')
  expect(sent.map(({ source }) => [source.media_type, source.data.length])).toEqual([['image/png', 4_000_000]])
  expect(part(run, 'task')).toContain(`You cannot see this image: \`${text}\``)
  expect(world.repo.pulls[0].body).toContain(`The model did not see this image: \`${text}\` (it is not a PNG`)
})

test('a setup that fails is one line and a link on the issue, and its log is in the summary', async () => {
  const world = await featureWorld()
  const issue = approvedIssue(world.repo)
  const run = await world.run({ 'setup-command': 'echo "ERESOLVE $((1+1))"; false' }, issueEvent(issue))
  const lines = issue.comments[0].body.split('\n').filter((line) => line && !line.startsWith('<!--'))
  expect(lines).toEqual([expect.stringMatching(/could not start\. \[The run says why\.\]\(.*\/actions\/runs\/\d+\)$/)])
  expect(run.summary).toContain('ERESOLVE 2')
})
