# JOB. This shell keeps quiet about signals.
exec 3>&2 2>/dev/null
(TENON_JOB=$1 exec setsid sh "$1/start" 2>&3 3>&-)
code=$?
# An interactive job takes all its processes along, and so those that hold its input.
[ ! -p "$1/joined" ] || reap "$1"
# A service waits for the end of the output, so what holds that open cannot stay. Daemons do.
holders() {
    for process in $(marked "$1"); do
        for open in "/proc/$process/fd"/*; do
            if [ "$open" -ef /proc/$$/fd/1 ] || [ "$open" -ef /proc/$$/fd/3 ]; then echo "$process"; fi
        done
    done
}
# One that has only just started may be about to redirect.
[ -z "$(holders "$1")" ] || { sleep 0.3; kill -9 $(holders "$1"); }
rm -rf "$1"
exit $code
