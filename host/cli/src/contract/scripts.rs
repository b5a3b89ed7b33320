//! What the suite runs, in the language of each kind of sandbox.

pub(super) struct Scripts {
    /// Prints `out`, and on standard error `err`, and exits with 3.
    pub(super) fails: &'static str,
    /// Prints its first argument, the variable `WORD` and its input, with `|` between them.
    pub(super) echoes: &'static str,
    /// Copies `given.txt` to `made/copy.txt`, and deletes it.
    pub(super) moves: &'static str,
    pub(super) spins: &'static str,
    pub(super) floods: &'static str,
}

const JS: Scripts = Scripts {
    fails: "console.log('out'); console.error('err'); process.exit(3)",
    echoes: "process.stdout.write([process.argv[2], process.env.WORD, input].join('|'))",
    moves: "files.write('made/copy.txt', files.read('given.txt')); files.remove('given.txt')",
    spins: "for (;;) {}",
    floods: "const line = 'y'.repeat(1 << 16); for (;;) console.log(line)",
};

const PYTHON: Scripts = Scripts {
    fails: "import sys; print('out'); print('err', file=sys.stderr); sys.exit(3)",
    echoes: "import os, sys; print(sys.argv[1], os.environ['WORD'], sys.stdin.read(), sep='|', end='')",
    moves: "import os; os.mkdir('made'); os.rename('given.txt', 'made/copy.txt')",
    spins: "while True: pass",
    floods: "while True: print('y' * (1 << 16))",
};

const SH: Scripts = Scripts {
    fails: "echo out; echo err >&2; exit 3",
    echoes: r#"printf '%s|%s|' "$1" "$WORD"; cat"#,
    moves: "mkdir made && mv given.txt made/copy.txt",
    spins: "while :; do sleep 1; done",
    floods: "yes $(seq -s '' 999)",
};

/// Starts a process that notes its id in a file outside the synced folder, and never ends.
pub(super) const LINGERS: &str = r#"sleep 600 & echo $! >"${TMPDIR:-/tmp}/$1"; echo begun; wait"#;
pub(super) const IS_GONE: &str = r#"for try in 1 2 3 4 5 6 7 8 9 10; do
    grep -qs '^State:.[RSD]' /proc/$(cat "${TMPDIR:-/tmp}/$1")/status || exit 0; sleep 0.5; done; exit 1"#;

pub(super) fn of(kind: &str) -> Option<&'static Scripts> {
    match kind {
        "js" => Some(&JS),
        "python" => Some(&PYTHON),
        "linux" | "android" => Some(&SH),
        _ => None,
    }
}
