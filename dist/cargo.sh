# Sourced by the shim for `cargo test`. Only both streams together say which target a test belongs to.
claim cargo
arguments=()
for argument; do
  case $argument in
    -q | --quiet | --no-fail-fast) ;;
    test) [[ $added ]] && arguments+=(test) || arguments+=(test --no-fail-fast); added=1 ;;
    *) arguments+=("$argument") ;;
  esac
done
"$real" "${arguments[@]}" 2>&1 | tee "$report"
exit "${PIPESTATUS[0]}"
