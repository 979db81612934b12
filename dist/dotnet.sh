# Sourced by the shim for `dotnet test`, which leaves a TRX report for each project.
claim dotnet
# Microsoft.Testing.Platform refuses these flags.
if ! grep -qs Microsoft.Testing.Platform global.json "$tree/global.json"; then
  [[ $* =~ [\ :=]trx(\;|\ |$) ]] || add --logger trx
  [[ $FEEDBACK_CLASSES ]] && ! has --filter && add --filter "FullyQualifiedName~${FEEDBACK_CLASSES// /|FullyQualifiedName~}"
fi
"$real" "${arguments[@]}"
status=$?
take --results-directory
while IFS= read -rd '' file; do
  cp -- "$file" "$report-$((++count)).trx"
  printf %s "${file%/*}" > "$report-$count.trx.cwd"
done < <(find "$tree" ${taken:+"$taken"} -name node_modules -prune -o -name '*.trx' -newer "$report.cwd" -print0)
exit $status
