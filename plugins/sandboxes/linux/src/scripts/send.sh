# JOB PIPE. It bears the job's mark, so that it cannot wait for a reader longer than the job lasts.
[ ! -p "$1/$2" ] || TENON_JOB=$1 sh -c 'exec cat >"$1"' sh "$1/$2"
