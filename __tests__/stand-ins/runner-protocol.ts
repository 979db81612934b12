export interface WorkflowCommand {
  name: string
  properties: Record<string, string>
  message: string
}

const COMMANDS = new Set(
  `add-mask add-matcher add-path debug echo endgroup error group notice remove-matcher save-state set-env set-output
   stop-commands warning`.split(/\s+/),
)
const SYNTAXES = [
  { pattern: /^\s*::(\S+?)(?: (.*?))?::(.*)$/s, separator: ',' },
  { pattern: /##\[([^\s\]]+)(?: ([^\]]*))?\](.*)$/s, separator: ';' },
]

const decode = (text: string) => text.replace(/%(0D|0A|25)/g, decodeURIComponent)
const decodeProperty = (text: string) => decode(text.replace(/%(3A|2C)/g, decodeURIComponent))

function parseCommand(line: string, isKnown: (name: string) => boolean): WorkflowCommand | undefined {
  for (const { pattern, separator } of SYNTAXES) {
    const [, name, list = '', message] = pattern.exec(line) ?? []
    if (!name || !isKnown(name.toLowerCase())) continue
    const pairs = list.split(separator).map((pair) => /^\s*([^=]+)=(.*)$/s.exec(pair))
    const properties = Object.fromEntries(pairs.flatMap((pair) => (pair ? [[pair[1], decodeProperty(pair[2])]] : [])))
    return { name: name.toLowerCase(), properties, message: decode(message) }
  }
  return undefined
}

/** Reads a step's output as the runner does, except that masks are not applied, so that a leak shows. */
export function parseLog(output: string) {
  const commands: WorkflowCommand[] = []
  const shown: string[] = []
  let resumeToken: string | undefined
  for (const line of output.split(/\r\n|\r|\n/)) {
    const command = parseCommand(line, (name) => (resumeToken ? name === resumeToken : COMMANDS.has(name)))
    if (command?.name !== 'add-mask') shown.push(line)
    if (!command) continue
    if (!resumeToken) commands.push(command)
    resumeToken = command.name === 'stop-commands' ? command.message.toLowerCase() : undefined
  }
  return {
    log: shown.join('\n'),
    commands,
    annotations: commands
      .filter(({ name }) => ['error', 'warning', 'notice'].includes(name))
      .map(({ name, message, properties }) => ({ level: name, message, properties })),
  }
}

/** Parses the format of GITHUB_OUTPUT and GITHUB_ENV. */
export function parseVariables(text: string) {
  const variables: Record<string, string> = {}
  const lines = text.split('\n')
  for (let at = 0; at < lines.length; at++) {
    if (!lines[at]) continue
    const [, name, operator, rest] = /^(.+?)(=|<<)(.*)$/s.exec(lines[at]) ?? []
    if (!name) throw new Error(`Invalid format '${lines[at]}'`)
    const end = operator === '=' ? at : lines.indexOf(rest, at + 1)
    if (end < 0) throw new Error(`Matching delimiter not found '${rest}'`)
    variables[name] = operator === '=' ? rest : lines.slice(at + 1, end).join('\n')
    at = end
  }
  return variables
}
