# PORT. An image without bash is as a rule one with BusyBox, which has nc.
command -v bash >/dev/null || exec nc localhost "$1"
exec bash -c 'exec 3<>"/dev/tcp/localhost/$1" || exit; cat <&0 >&3 & exec cat <&3' bash "$1"
