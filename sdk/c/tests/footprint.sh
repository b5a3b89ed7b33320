#!/bin/sh
# The whole library, as one object: it is small, has no variables, and needs only string.h.
set -eu

LIMIT=32000

read -r code data bss _ <<END
$(size "$1" | tail -n 1)
END
foreign=$(nm -u "$1" | awk '$2 !~ /^(memchr|memcmp|memcpy|memset|strlen)$/ { print $2 }')

fail() {
    echo "$1" >&2
    exit 1
}

echo "$code bytes of code and constants"
[ "$code" -lt $LIMIT ] || fail "the limit is $LIMIT"
[ $((data + bss)) -eq 0 ] || fail "it has $((data + bss)) bytes of global variables"
[ -z "$foreign" ] || fail "it needs $foreign"
