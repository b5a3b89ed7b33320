# Becomes Chromium, with the DevTools protocol on standard input and output.
# The arguments are the names to look for.
for name; do
    program=$(command -v "$name") && break
done
[ -n "$program" ] || exit 127

set --
if [ -n "$https_proxy" ]; then
    # Only the sandbox's own addresses go round the proxy, as for its other programs.
    set -- "--proxy-server=$https_proxy" "--proxy-bypass-list=<-loopback>;localhost;127.0.0.1;[::1]"
fi

# Chromium's own sandbox needs user namespaces, which the one around it has turned off.
exec "$program" "$@" --headless --no-sandbox --remote-debugging-pipe \
    --user-data-dir="$(mktemp -d)" --disable-gpu --hide-scrollbars --mute-audio \
    --no-first-run --no-default-browser-check --password-store=basic \
    --disable-background-networking --disable-component-update --disable-sync \
    --disable-default-apps --disable-extensions --disable-component-extensions-with-background-pages \
    --disable-breakpad --disable-domain-reliability --disable-client-side-phishing-detection \
    --disable-field-trial-config --no-pings --disable-back-forward-cache \
    --disable-features=AutofillServerCommunication,HttpsUpgrades,MediaRouter,NetworkTimeServiceQuerying,OptimizationHints,Translate \
    about:blank 3<&0 4>&1 </dev/null >&2
