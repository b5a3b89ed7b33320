# JOB
reap "$1" && { rm -rf "$1".* 2>/dev/null || :; }
