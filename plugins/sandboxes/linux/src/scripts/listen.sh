# Each `send` opens and closes `sent`. A process holds it open between them, until `end` is opened.
# `cat` puts the input that came with the command first.
mkfifo "$TENON_JOB/joined"
( (exec 3<>"$TENON_JOB/sent" 4<"$TENON_JOB/sent"
    cat "$TENON_JOB/input" - <&4 3>&- >"$TENON_JOB/joined" &
    read -r _ <"$TENON_JOB/end") >/dev/null 2>&1 & )
exec <"$TENON_JOB/joined"
