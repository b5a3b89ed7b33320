# PATH LARGEST
[ -f "./$1" ] || { echo "$1 is no longer a file" >&2; exit 1; }
size=$(wc -c <"./$1") || exit
[ $size -le "$2" ] || exit 90
head -c "$2" "./$1"
