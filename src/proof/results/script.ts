import { posix } from 'node:path'
import { quote } from '../../workspace/quote.js'
import { AWAIT_COPIERS } from '../../workspace/sandbox/pipes.js'
import { RUNNERS } from './runners.js'

/** Where things lie in a recording's folder. */
export interface Layout {
  tree: string
  hooks: string
  shims: string
  reports: string
  /** The test files to narrow the run to, by their full paths. Empty for a whole run. */
  only: string[]
}

/** These languages name a file after its class, and their runners are narrowed by class. */
const CLASS_FILE = /^(\w+)\.(?:java|kt|scala|groovy|php|cs|fs|vb)$/

const runners = Object.values(RUNNERS)
const shims = runners.flatMap((runner) => Object.entries(runner.shims ?? {}))

/** Bash expands the wildcards and braces, and takes all else as it is. */
function glob(pattern: string): string {
  return pattern.replace(/[^\w*?[\]{},./-]+/g, quote)
}

/** Bash that the script and the shims both start from. */
function prelude({ tree, hooks, reports, only }: Layout): string {
  const classes = only.flatMap((file) => CLASS_FILE.exec(posix.basename(file))?.[1] ?? [])
  return `tree=${quote(tree)} hooks=${quote(hooks)} reports=${quote(reports)}
only=(${only.map(quote).join(' ')})
export FEEDBACK_CLASSES=${quote(classes.join(' '))}
prepend() { [[ \${!1} == *"$3"* ]] || export "$1=$3\${!1:+$2\${!1}}"; }
${runners.flatMap(({ environment }) => environment ?? []).join('\n')}`
}

/** One script, which is linked under the name of each program that it stands in front of. */
export function shimScript(layout: Layout): string {
  return `#!/bin/bash
program=\${0##*/}
# A version manager may hand the call back to PATH, and so to this script. It is not asked twice.
[[ $FEEDBACK_TRIED == "$$:"* ]] || FEEDBACK_TRIED=$$:
while read -r real; do
  [[ $real == */hooks/bin/$program || $FEEDBACK_TRIED == *":$real:"* ]] || break
done < <(type -aP "$program")
[[ $real ]] || { echo "$program: command not found" >&2; exit 127; }
export FEEDBACK_TRIED+=$real:
[[ $FEEDBACK_RECORDING ]] || exec "$real" "$@"
${prelude(layout)}
source "$hooks/shared.sh"
arguments=("$@")
case $program in
${shims.flatMap(([program, body]) => (body ? `${program}) ${body} ;;` : [])).join('\n')}
esac
exec "$real" "\${arguments[@]}"
`
}

/** Runs the command with the hooks in place, keeps a copy of its output, and fetches the reports left in the tree. */
export function recordingScript(command: string, layout: Layout, files: string[], reportGlobs: string[]): string {
  const applying = runners.flatMap(({ leaves }) =>
    leaves && files.some((file) => leaves.when.test(file)) ? leaves : [],
  )
  const left = applying.flatMap(({ globs }) => globs)
  const fetch = (globs: string[], format: string): string =>
    globs.length > 0 ? `fetch ${format} ${globs.map(glob).join(' ')}` : ''
  return `${prelude(layout)}
for program in ${shims.map(([program]) => program).join(' ')}; do
  hash "$program" 2> /dev/null && present+=("$hooks/shims/$program")
done
[[ $present ]] && ln -sf "\${present[@]}" ${quote(layout.shims)}
shopt -s globstar nullglob
${left.length > 0 ? `rm -f -- ${left.map(glob).join(' ')}` : ''}
${applying.flatMap(({ before }) => before ?? []).join('\n')}
: > "$hooks/start"

exec 3> >(exec tee "$reports/output.stdout"); copiers=$!
exec 4> >(exec tee "$reports/output.stderr" >&2 3>&-); copiers+=" $!"
FEEDBACK_RECORDING=1 PATH=${quote(layout.shims)}:$PATH "$BASH" -c ${quote(command)} bash >&3 2>&4 3>&- 4>&-
status=$?
[[ $status == 0 && -f $hooks/status ]] && status=$(<"$hooks/status")
exec 3>&- 4>&-
${AWAIT_COPIERS}

fetch() {
  for file in "\${@:2}"; do
    [[ -f $file && ! $hooks/start -nt $file && ! \${fetched[$file]} ]] || continue
    fetched[$file]=1
    printf -v report '%s/left-%05d.%s' "$reports" \${#fetched[@]} "$1"
    cp -- "$file" "$report"
    printf %s "$tree/\${file%/*}" > "$report.cwd"
  done
}
declare -A fetched
${fetch(left, 'junit')}
${applying.flatMap(({ after }) => after ?? []).join('\n')}
${fetch(reportGlobs, 'named')}
exit $status
`
}
