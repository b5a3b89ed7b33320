# JOB LENGTH. The input is a script of that length, and then the job's own input.
mkdir -m 700 "$1" && cd "$1" && cat >parcel && mkfifo sent end &&
    head -c "$2" parcel >start && tail -c "+$(($2 + 1))" parcel >input && rm parcel
