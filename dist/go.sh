# Sourced by the shim for `go test`. Keeps its JSON events, and prints their text.
claim go
shift
flags=(-json -count=1) arguments=() packages=() names=()

module_of() { until [[ -f $1/go.mod || -z $1 ]]; do set -- "${1%/*}"; done; echo "$1"; }
for file in "${only[@]}"; do
  [[ $file == "$PWD"/*_test.go && -f $file && $(module_of "${file%/*}") == $(module_of "$PWD") ]] || continue
  packages+=("${file%/*}")
  found=$(sed -nE 's/^func ((Test|Example|Fuzz)\w*)\(.*/\1/p' "$file")
  # A file with no test function holds methods of a suite, which another file starts.
  names+=(${found:-.*})
done
[[ $names ]] && flags+=(-run "^($(IFS='|'; echo "${names[*]}"))\$")

for argument; do
  case $argument in
    -failfast | --failfast) ;;
    ./...) arguments+=("${packages[@]:-./...}") ;;
    -json | --json) wants_json=1 ;;
    *) arguments+=("$argument") ;;
  esac
done

# The events name a package and a function, but no file.
grep -rHE '^(module |func (Test|Example|Fuzz))' --include=go.mod --include='*_test.go' \
  --exclude-dir={.git,node_modules,vendor,testdata} "$tree" | sed 's/^/where /' > "$report"

as_text() {
  sed -E '/^\{"(Time|ImportPath|Action)"/ { /"Output":"/!d; /"Output":"=== /d
    s/.*"Output":"(([^"\\]|\\.)*)".*/\1/; s/\\\\/\x01/g; s/\\n$//; s/\\t/\t/g; s/\\"/"/g
    s/\\u003c/</g; s/\\u003e/>/g; s/\\u0026/\&/g; s/\x01/\\/g }'
}
if [[ $wants_json ]]; then
  "$real" test "${flags[@]}" "${arguments[@]}" | tee -a "$report"
else
  "$real" test "${flags[@]}" "${arguments[@]}" 2>&1 | tee -a "$report" | as_text
fi
exit "${PIPESTATUS[0]}"
