# Sourced by the shim for `deno`.
if [[ $1 == test ]]; then
  claim junit
  drop '--fail-fast|--watch'
  take --junit-path
  narrow_paths '[/._]test\.m?[jt]sx?$|/__tests__/.*\.m?[jt]sx?$'
  add --junit-path="$report"
  "$real" "${arguments[@]}"
  status=$?
  [[ $taken && $taken != - ]] && cp -- "$report" "$taken"
  exit $status
fi

# In a task, `deno` means the running program and not the one on PATH. So the task is run with the shim's path written in.
if [[ $1 == task && $2 == [[:alnum:]]* && ( -f deno.json || -f deno.jsonc ) ]]; then
  task=$(NO_COLOR=1 "$real" task 2>&1 | awk -v name="- $2" '/^- / { found = $0 == name; next } found { print substr($0, 5) }')
  script=$(grep -vE '^(// |depends on: )' <<< "$task" | sed -E 's/(^|[ ;&|(])deno (test|task)\b/\1"$FEEDBACK_DENO" \2/g')
  needs=$(sed -n 's/^depends on: //p' <<< "$task")
  if [[ $script == *FEEDBACK_DENO* || $needs ]]; then
    set -f
    for need in ${needs//,/}; do "$0" task "$need" || exit; done
    [[ $script ]] || exit 0
    export FEEDBACK_DENO=$0
    arguments=(task --eval "$script" "${@:3}")
  fi
fi
