"""Small components, each with much of one thing."""

from wasmtime import wat2wasm


def component(core: str = "", beside: str = "") -> bytes:
    """Exports `get`, which does nothing. `core` goes into its module, and `beside` after it."""
    return bytes(
        wat2wasm(f"""(component
            (core module $m {core} (func (export "get")))
            (core instance $i (instantiate $m))
            (func $get (canon lift (core func $i "get")))
            (export "get" (func $get))
            {beside})""")
    )


def with_core_instances(count: int) -> bytes:
    return component(beside="(core instance (instantiate $m))" * (count - 1))


def with_tools(count: int) -> bytes:
    return component(beside="".join(f'(export "t{n}" (func $get))' for n in range(count - 1)))


def asking_for_random(length: int) -> bytes:
    return bytes(
        wat2wasm(f"""(component
            (import "wasi:random/random@0.2.0" (instance $random
                (export "get-random-bytes" (func (param "len" u64) (result (list u8))))))
            (core module $heap (memory (export "memory") 32)
                (func (export "realloc") (param i32 i32 i32 i32) (result i32) i32.const 8))
            (core instance $heap (instantiate $heap))
            (core func $bytes (canon lower (func $random "get-random-bytes")
                (memory (core memory $heap "memory")) (realloc (core func $heap "realloc"))))
            (core module $m (import "host" "bytes" (func $bytes (param i64 i32)))
                (func (export "get") (call $bytes (i64.const {length}) (i32.const 0))))
            (core instance $i (instantiate $m
                (with "host" (instance (export "bytes" (func $bytes))))))
            (func (export "get") (canon lift (core func $i "get"))))""")
    )


def taking(count: int) -> bytes:
    """`take` has a parameter that is a tuple of so many bytes."""
    return bytes(
        wat2wasm(f"""(component
            (core module $m (memory (export "memory") 1) (func (export "take") (param i32))
                (func (export "realloc") (param i32 i32 i32 i32) (result i32) i32.const 8))
            (core instance $i (instantiate $m))
            (func (export "take") (param "all" (tuple {"u8 " * count}))
                (canon lift (core func $i "take")
                    (memory (core memory $i "memory")) (realloc (core func $i "realloc")))))""")
    )


def with_manifest(manifest: str, inner: bytes | None = None) -> bytes:
    """It takes the place of any that `inner` has."""
    name = b"tenon:manifest"
    section = leb128(len(name)) + name + manifest.encode()
    return (inner or component()) + b"\0" + leb128(len(section)) + section


def leb128(number: int) -> bytes:
    rest, low = divmod(number, 128)
    return bytes([low | 128]) + leb128(rest) if rest else bytes([low])
