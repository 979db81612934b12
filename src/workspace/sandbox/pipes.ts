// Node's pipes to a child are sockets, so `echo > /dev/stderr` cannot open them. A real pipe can be opened, by the user who made it.

/** Bash that waits for the processes in `$copiers` to pass on what is left. A stray child may hold their pipes open for ever. */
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
