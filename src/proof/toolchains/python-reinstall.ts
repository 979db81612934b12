/** A line that names a folder or a repository. Installing it means building it, and setup has done that. */
const BUILT_FROM_SOURCE = String.raw`^\s*(-e|--editable|\.)|git\+`

/** uv reads none of pip's settings, and would ask PyPI for a private package. */
function fromPip(variable: string, setting: string): string {
  // pip lists a variable before the files, and writes a line break as \n.
  const first = String.raw`python3 -m pip config list | grep -m1 '[.]${setting}=' | cut -d"'" -f2 | sed 's/\\n/ /g'`
  return `${variable}="\${${variable}:-$(${first})}"`
}

/**
 * Installs changed requirements into `.venv`. Building a package runs its code, and only uv can read pyproject.toml
 * without building. Even uv builds an editable package, unless it is told that none is.
 */
export function reinstallWithUv(requirements: string[], hasProject: boolean, flags: string): string | undefined {
  const sources = [...requirements, ...(hasProject ? ['pyproject.toml'] : [])].map((file) => `-r ${file}`)
  if (sources.length === 0) return undefined
  const indexes = `${fromPip('UV_INDEX_URL', 'index-url')} ${fromPip('UV_EXTRA_INDEX_URL', 'extra-index-url')}`
  return [
    // A setup-command need not have made one.
    '{ [ -d .venv ] || python3 -m venv --system-site-packages .venv; }',
    ...(requirements.length > 0 ? [`sed -i -E '/${BUILT_FROM_SOURCE}/d' ${requirements.join(' ')}`] : []),
    `${indexes} uv pip install --no-build --no-editable ${sources.join(' ')}${flags}`,
  ].join(' && ')
}
