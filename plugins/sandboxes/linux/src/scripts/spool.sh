# SCRIPT. It waits while 32 pieces of a stream are not collected, so a flood cannot fill the disk.
pump() {
    # From here, the order of the names is that of the numbers.
    number=1000000000
    while dd bs=65536 count=1 of="next-$1" && [ -s "next-$1" ] && mv "next-$1" "$1.$number"; do
        number=$((number + 1))
        while [ -e "$1.$((number - 32))" ]; do sleep 0.05; done
    done
}
{ { sh -c "$1" 2>&1 >&3 3>&-; echo $? >exited; } | pump err; } 3>&1 | pump out
mv exited code
