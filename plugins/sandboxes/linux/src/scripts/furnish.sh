for program in cat chmod env find grep head mkfifo printf rm setsid sha256sum tail tr wc; do
    command -v $program >/dev/null || { echo "its image lacks \`$program\`" >&2; exit 1; }
done
