# What the shims share. Each edits `arguments`, which the real program is then given.

# Names the report, and leaves alone whatever the tests start.
claim() {
  unset FEEDBACK_RECORDING
  report=$reports/$(date +%s%3N)-$$.$1
  printf %s "$PWD" > "$report.cwd"
}

# Whether an argument is one of these flags, such as `has '-p|--package'`.
has() {
  local argument
  for argument in "${arguments[@]}"; do [[ $argument =~ ^($1)(=|$) ]] && return; done
  return 1
}

drop() {
  local index
  for index in "${!arguments[@]}"; do [[ ${arguments[index]} =~ ^($1)(=|$) ]] && unset 'arguments[index]'; done
  arguments=("${arguments[@]}")
}

# Drops an option that has a value, which is left in `taken`.
take() {
  local index
  taken=
  for index in "${!arguments[@]}"; do
    [[ ${arguments[index]} == "$1="* ]] && taken=${arguments[index]#*=}
    [[ ${arguments[index]} == "$1" ]] && taken=${arguments[index + 1]} && unset 'arguments[index + 1]'
  done
  drop "$1"
}

# Adds arguments before any `--`.
add() {
  local index=0
  while ((index < ${#arguments[@]})) && [[ ${arguments[index]} != -- ]]; do ((++index)); done
  arguments=("${arguments[@]:0:index}" "$@" "${arguments[@]:index}")
}

# For a runner that takes paths: swaps them for the wanted files inside them whose names match the pattern.
narrow_paths() {
  local index path file scope=() wanted=() rest=("${arguments[0]}")
  has '--cwd|--[a-z]+-dir|--' && return
  for path in "${arguments[@]:1}"; do
    if [[ -d $path || -f $path && $path =~ $1 ]]; then scope+=("$(realpath -s -- "$path")"); else rest+=("$path"); fi
  done
  for file in "${only[@]}"; do
    for path in "${scope[@]:-$PWD}"; do
      [[ -f $file && $file =~ $1 && $file/ == "$path"/* ]] && wanted+=("$file") && break
    done
  done
  [[ $wanted ]] && arguments=("${rest[@]}" "${wanted[@]}")
}
