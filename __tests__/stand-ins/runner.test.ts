import { expect, test } from 'vitest'
import { parseLog, parseVariables } from './runner-protocol.js'
import { packageUrl, runScript } from './script-action.js'

test('runs an action in a built environment and collects what it reports', async () => {
  const run = await runScript(
    `import * as core from '${packageUrl('@actions/core/lib/core.js')}'
    core.setSecret('hush')
    core.setOutput('env', process.env)
    core.setOutput('result-file', process.env.GITHUB_WORKSPACE + '/out/result.json')
    await core.summary.addRaw('Done').write()
    core.setFailed('leaked\\nhush')`,
    { inputs: { mode: 'feature' }, workspaceFiles: { 'out/result.json': '[1]' } },
  )
  expect(run).toMatchObject({ exitCode: 1, result: [1], summary: 'Done', log: '::error::leaked%0Ahush' })
  expect(run.annotations).toMatchObject([{ level: 'error', message: 'leaked\nhush' }])
  expect(run.peakRssMb).toBeGreaterThan(10)
  const env = JSON.parse(run.outputs.env)
  expect(env).toMatchObject({ 'INPUT_DRY-RUN': 'false', INPUT_MODE: 'feature', INPUT_TOKEN: '' })
  expect(env).not.toHaveProperty('VITEST')
})

test('refuses an undeclared input and a broken output file', async () => {
  await expect(runScript('', { inputs: { mdoe: 'x' } })).rejects.toThrow('no input mdoe')
  expect(() => parseVariables('a<<END\ntext\n')).toThrow('delimiter')
})

test.each([
  ['  ::warning title=a::b', ['warning']],
  ['text ##[error]b', ['error']],
  ['text\r::error::b', ['error']],
  ['text ::error::b\n::unknown::c', []],
  ['::stop-commands::T\n::error::a\n##[error]b\n::T::\n::notice::c', ['stop-commands', 'notice']],
])('finds the commands in %j', (output, names) => {
  expect(parseLog(output).commands.map(({ name }) => name)).toEqual(names)
})
