# SPOOL. Waits a while for news. Prints "CODE:LENGTH", that much of stderr, and then stdout.
cd "$1" || exit
spool=$1 tries=0 code=
has_news() { for name in code out.* err.*; do [ ! -e "$name" ] || return 0; done; return 1; }
until has_news || [ $((tries += 1)) -gt 250 ] || [ ! -d "$spool" ]; do sleep 0.02; done
# First, since only the pieces that are there after the code are all of them.
[ ! -e code ] || code=$(cat code)
# A folder that is read while it grows can show a piece without the one before, so they are counted.
pieces() {
    for first in "$1".*; do break; done
    [ -e "$first" ] || return 0
    number=${first#*.}
    while [ -e "$1.$((number - 1))" ]; do number=$((number - 1)); done
    while [ -e "$1.$number" ]; do echo "$1.$number"; number=$((number + 1)); done
}
err=$(pieces err) out=$(pieces out)
echo "$code:$(cat /dev/null $err | wc -c)"
cat /dev/null $err $out && rm -f $err $out || exit
[ -z "$code" ] || rm -rf "$spool"
