marked() { grep -lsF "TENON_JOB=$1" /proc/[0-9]*/environ | tr -cd '0-9\n'; }
# The group finds those that have cleared their variables, and the mark those that have left the group.
reap() {
    group=$(cat "$1/group" 2>/dev/null)
    rm -rf "$1"
    [ -z "$group" ] || kill -9 "-$group" 2>/dev/null
    for _ in 1 2 3 4 5 6 7 8 9 10; do
        left=$(marked "$1")
        [ -n "$left" ] || return 0
        kill -9 $left 2>/dev/null
        sleep 0.05
    done
    echo "its processes go on" >&2
    return 1
}
