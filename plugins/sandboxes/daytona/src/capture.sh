# SCRIPT FILE INPUT. The input is in the file if that has been uploaded. The output stays off the
# disk, which a job may have filled.
encode() { base64 | tr -d '\n'; }
given() { if [ -e "$1" ]; then cat "$1"; else echo "$2" | base64 -d; fi; }
# Each part is printed only once it is whole, and stdout comes last of all, so none are mixed.
parts=$({
    stdout=$({
        stderr=$({ given "$2" "$3" | sh -c "$1" 2>&1 >&3 3>&- 4>&-; printf '%s:' $? >&4; } | encode)
        printf '%s:' "$stderr" >&4
    } 3>&1 | encode)
    printf '%s' "$stdout"
} 4>&1)
rm -f "$2"
printf '<tenon:%s>' "$parts"
