"""A component that makes temporary files, and says why it has stopped."""

from wasmtime import wat2wasm

ERRORS = """access would-block already bad-descriptor busy deadlock quota exist file-too-large
    illegal-byte-sequence in-progress interrupted invalid io is-directory loop too-many-links
    message-size name-too-long no-device no-entry no-lock insufficient-memory insufficient-space
    not-directory not-empty not-recoverable unsupported no-tty no-such-device overflow
    not-permitted pipe read-only invalid-seek text-file-busy cross-device"""
TYPES = {
    "path-flags": ("flags", "symlink-follow"),
    "open-flags": ("flags", "create directory exclusive truncate"),
    "descriptor-flags": (
        "flags",
        "read write file-integrity-sync data-integrity-sync requested-write-sync mutate-directory",
    ),
    "error-code": ("enum", ERRORS),
}
QUOTA = ERRORS.split().index("quota")
CREATE_EXCLUSIVELY, WRITE = 0b101, 0b10


def exported(name: str, kind: str, members: str) -> str:
    quoted = " ".join(f'"{it}"' for it in members.split())
    return f'(type $own-{name} ({kind} {quoted})) (export "{name}" (type ${name} (eq $own-{name})))'


def making_temporaries(count: int) -> bytes:
    """`get` gives 0, or the number of the first `error-code`. It closes each file at once."""
    names = "".join(f".tenon-{n:05}" for n in range(count))
    memory = """(memory (core memory $heap "memory")) (realloc (core func $heap "realloc"))"""
    return bytes(
        wat2wasm(f"""(component
            (import "wasi:filesystem/types@0.2.0" (instance $types
                (export "descriptor" (type $file (sub resource)))
                {"".join(exported(name, *it) for name, it in TYPES.items())}
                (export "[method]descriptor.open-at" (func (param "self" (borrow $file))
                    (param "path-flags" $path-flags) (param "path" string)
                    (param "open-flags" $open-flags) (param "flags" $descriptor-flags)
                    (result (result (own $file) (error $error-code)))))))
            (alias export $types "descriptor" (type $file))
            (import "wasi:filesystem/preopens@0.2.0" (instance $preopens
                (export "descriptor" (type $folder (eq $file)))
                (export "get-directories" (func (result (list (tuple (own $folder) string)))))))
            (core module $heap (memory (export "memory") 1) (data (i32.const 1024) "{names}")
                (global $free (mut i32) (i32.const 0))
                (func (export "realloc") (param i32 i32 i32 i32) (result i32)
                    (global.set $free (i32.add (global.get $free) (i32.const 256)))
                    global.get $free))
            (core instance $heap (instantiate $heap))
            (core func $folders (canon lower (func $preopens "get-directories") {memory}))
            (core func $open (canon lower (func $types "[method]descriptor.open-at") {memory}))
            (core func $close (canon resource.drop $file))
            (core module $m (import "heap" "memory" (memory 1))
                (import "host" "folders" (func $folders (param i32)))
                (import "host" "open" (func $open (param i32 i32 i32 i32 i32 i32 i32)))
                (import "host" "close" (func $close (param i32)))
                (func (export "get") (result i32) (local $at i32)
                    (call $folders (i32.const 0))
                    (loop $next
                        (call $open (i32.load (i32.load (i32.const 0))) (i32.const 0)
                            (i32.add (local.get $at) (i32.const 1024)) (i32.const 12)
                            (i32.const {CREATE_EXCLUSIVELY}) (i32.const {WRITE}) (i32.const 8))
                        (if (i32.load8_u (i32.const 8))
                            (then (return (i32.load8_u (i32.const 12)))))
                        (call $close (i32.load (i32.const 12)))
                        (local.set $at (i32.add (local.get $at) (i32.const 12)))
                        (br_if $next (i32.lt_u (local.get $at) (i32.const {len(names)}))))
                    i32.const 0))
            (core instance $i (instantiate $m (with "heap" (instance $heap))
                (with "host" (instance (export "folders" (func $folders))
                    (export "open" (func $open)) (export "close" (func $close))))))
            (func (export "get") (result u32) (canon lift (core func $i "get"))))""")
    )
