# PATH MODE. Whatever has taken its name gives way, since the host's side wins.
path=./$1
mkdir -p "${path%/*}" && rm -rf "$path" && cat >"$path" && chmod "$2" "$path"
