# TESTS for the folders to skip. Prints "x  PATH" for each executable, and then "SUM  PATH" for each
# file, all ending in NUL. Versions of sha256sum differ on odd names, so it is not told those.
export LC_ALL=C
odd='for path; do sum=$(sha256sum <"$path") || exit; printf "%s%s\0" "${sum%-}" "$path"; done'
plain='sums=$(sha256sum "$@") && printf "%s\n" "$sums" | tr "\n" "\000"'
find . -type d \( "$@" \) -prune -o -type f -perm -100 -exec printf 'x  %s\0' {} + &&
    find . -type d \( "$@" \) -prune -o -type f \( -path '*[[:cntrl:]\\]*' \
        -exec sh -c "$odd" sh {} + -o -exec sh -c "$plain" sh {} + \)
