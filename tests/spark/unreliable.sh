# shellcheck shell=sh disable=SC2154
# Stands in for flowprof, which is $real. Once in each phase it does its work and then kills the
# Python worker that ran it, and once it dies itself. $notes keeps track.
"$real" "$@"
status=$?
case "$*" in
merge*/dev-04/1.0-3.flowprof) mishap=summary victim=$PPID ;;
merge*/dev-06/1.0-3.flowprof) mishap=signal victim=$$ ;;
merge*/joined.flowprof*/17.flowprof) mishap=join victim=$PPID ;;
convert*/dev-08/1.0-3.flowprof) mishap=tables victim=$PPID ;;
*) exit "$status" ;;
esac
if mkdir "$notes/$mishap" 2>/dev/null; then
    kill -KILL "$victim"
fi
exit "$status"
