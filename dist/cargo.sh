# Sourced by the shim for `cargo test`. Only both streams together say which target a test belongs to.
claim cargo
drop '-q|--quiet|-v+|--verbose|--no-fail-fast'
take --message-format
# This lists each test program with its source file.
add --no-fail-fast --message-format=json-render-diagnostics

# A file in tests/ is a target of its own. Any other may belong to the library or to a program.
targets=()
for file in "${only[@]}"; do
  if [[ $file =~ /tests/([^/]+)\.rs$ ]]; then
    targets+=("--test=${BASH_REMATCH[1]}")
  elif [[ $file == */src/*.rs && -f ${file%/src/*}/src/lib.rs && $file != */src/@(main.rs|bin/*) ]]; then
    [[ ${targets[*]} == *--lib* ]] || targets+=(--lib)
  elif [[ $file == *.rs ]]; then
    targets=()
    break
  fi
done
has '--(lib|doc|bins?|tests?|examples?|bench(es)?|all-targets)' || add "${targets[@]}"

"$real" "${arguments[@]}" 2>&1 | tee "$report" | grep -av '^{"reason":'
exit "${PIPESTATUS[0]}"
