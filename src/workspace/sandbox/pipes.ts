// Node connects a child's output with sockets, on which `echo > /dev/stderr` fails. It works on a real pipe that the
// same user made, so the output goes through one, and a `cat` copies it on.

/**
 * Bash that waits for the process ids in `$copiers` to copy the last output. It gives up after half a second, as a
 * stray child may hold their pipes open for ever.
 */
export const AWAIT_COPIERS = 'for _ in {1..100}; do kill -0 $copiers 2> /dev/null || break; sleep 0.005; done'

const SCRIPT = `cd "$0" || exit
exec < /dev/null
exec 3> >(exec cat); copiers=$!
"$BASH" -c "$1" bash >&3 2>&3 3>&-
status=$?
exec 3>&-
${AWAIT_COPIERS}
exit $status`

/** The command line that runs a command in a folder, with no input, and with its output going through a real pipe. */
export function throughPipe(cwd: string, command: string): string[] {
  return ['bash', '-c', SCRIPT, cwd, command]
}
