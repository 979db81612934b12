# Sourced by the shim for `bun test`. Its JUnit report gives no reasons, so the report kept here is its output as well.
claim bun
[[ " $* " =~ \ --bail\ [0-9]+\  ]] && take --bail
drop '--bail|--watch|--hot'
take --reporter
take --reporter-outfile
junit=${taken:-$report.xml}
rm -f -- "$junit"
narrow_paths '[._](test|spec)\.[cm]?[jt]sx?$'
add --reporter=junit --reporter-outfile="$junit"
{ "$real" "${arguments[@]}" 2>&1 >&3 3>&- | tee "$report" >&2; status=${PIPESTATUS[0]}; } 3>&1
{ printf '\n[JUnit report]\n'; cat -- "$junit"; } >> "$report" 2> /dev/null
exit "$status"
