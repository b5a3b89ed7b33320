"""A tool and a workflow with fixed answers, which no SDK would let a plugin give."""

import struct

from wasmtime import wat2wasm

NONE = (0, 0, 0)
"""An absent `option<string>`."""
EXTRA = "extra (option string)"

TOOL_TYPES = {
    "definition": "record name string, description string, input-schema string, "
    f"output-schema (option string), read-only bool, idempotent bool, {EXTRA}",
    "request": f"record name string, arguments string, {EXTRA}",
    "media": f"record mime-type string, data (list u8), name (option string), {EXTRA}",
    "part": "variant text string, media $media",
    "output": f"record value (option string), parts (list $part), {EXTRA}",
    "failure": f"record message string, invalid-arguments bool, {EXTRA}",
}
WORKFLOW_TYPES = {
    "start": f"record message u64, depth u32, config (list (tuple string string)), {EXTRA}",
    "call": "record id string, name string, arguments (option string)",
    "finish": "enum stop, tool-calls, length, refusal",
    "reply": f"record message u64, calls (list $call), finish $finish, {EXTRA}",
    "status": "enum ok, failed, denied, unknown",
    "outcome": "record call string, status $status",
    "event": "variant start $start, reply $reply, results (list $outcome), timer",
    "tool": "record name string, description string, schema string",
    "request": "record instructions (option string), tools (list $tool), "
    f"agent-tools bool, {EXTRA}",
    "answer": "record call string, text string, is-error bool",
    "delegation": f"record call string, task string, {EXTRA}",
    "question": f"record call string, text string, choices (list string), {EXTRA}",
    "note": "record kind string, data string",
    "action": "variant ask-model $request, call-tool string, answer $answer, "
    "delegate $delegation, ask-person $question, show $note, sleep u64, complete, fail string",
    "decision": "record state (list u8), actions (list $action)",
}


def words(*numbers: int) -> bytes:
    return struct.pack(f"<{len(numbers)}I", *numbers)


class Guest:
    """Its memory, as the canonical ABI lays values out."""

    def __init__(self) -> None:
        self.memory = b""

    def put(self, data: bytes) -> tuple[int, int]:
        self.memory += bytes(-len(self.memory) % 8) + data
        return len(self.memory) - len(data), len(data)

    def put_list(self, items: list[bytes], each: int) -> tuple[int, int]:
        return self.put(b"".join(it.ljust(each, b"\0") for it in items))[0], len(items)

    def ok(self, *fields: int) -> str:
        """The instruction that gives a `result` of these."""
        return f"i32.const {self.put(words(0, *fields))[0]}"

    def exporting(
        self, interface: str, types: dict[str, str], **functions: tuple[str, str]
    ) -> bytes:
        """Each function has its signature and its core code."""
        free = self.put(b"")[0]
        data = "".join(f"\\{byte:02x}" for byte in self.memory)
        core = "".join(f'(func (export "{name}") {it[1]})' for name, it in functions.items())
        lifted = "".join(
            f"""(func ${name} {it[0]} (canon lift (core func $i "{name}")
                (memory (core memory $i "memory")) (realloc (core func $i "realloc"))))"""
            for name, it in functions.items()
        )
        exports = [f'(export "{name}" (type ${name}))' for name in types]
        exports += [f'(export "{name}" (func ${name}))' for name in functions]
        # Nothing reads the arguments, so they may all lie in one place.
        return bytes(
            wat2wasm(f"""(component
                (core module $m (memory (export "memory") {free // 65536 + 2})
                    (data (i32.const 0) "{data}") {core}
                    (func (export "realloc") (param i32 i32 i32 i32) (result i32) i32.const {free}))
                (core instance $i (instantiate $m))
                {"".join(declared(*it) for it in types.items())} {lifted}
                (instance $all {"".join(exports)})
                (export "{interface}@0.1.0" (instance $all)))""")
        )


def declared(name: str, definition: str) -> str:
    kind, _, rest = definition.partition(" ")
    shape = {"record": '(field "{}" {})', "variant": '(case "{}" {})', "enum": '"{}" {}'}[kind]
    members = (shape.format(*it.partition(" ")[::2]) for it in rest.split(", "))
    return f"(type ${name} ({kind} {' '.join(members)}))"


def tool(description: int = 1, schema: int = 0, files: int = 0) -> bytes:
    """`get`, with a description and a schema of these lengths, gives so many files."""
    guest = Guest()
    texts = [b"get", b"x" * description, b'{"type": "object"}'.ljust(schema)]
    definition = words(*(number for text in texts for number in guest.put(text)))
    file = words(1, *guest.put(b"application/zip"), *guest.put(b"PK"))
    listed = guest.ok(*guest.put_list([definition], 52))
    output = guest.ok(*NONE, *guest.put_list([file] * files, 44), *NONE)
    return guest.exporting(
        "tenon:tool/tools",
        TOOL_TYPES,
        list=("(result (result (list $definition) (error string)))", f"(result i32) {listed}"),
        call=(
            '(param "request" $request) (result (result $output (error $failure)))',
            f"(param {'i32 ' * 7}) (result i32) {output}",
        ),
    )


def workflow(first: str = "", state: int = 0, actions: int = 1, note: int = 8) -> bytes:
    """Its step runs the code `first`, shows notes of `note` bytes, and then ends the run."""
    guest = Guest()
    show = words(5, 0, *guest.put(b"n"), *guest.put(b'"' + b"x" * (note - 3) + b'"'))
    listed = guest.put_list([show] * (actions - 1) + [words(7)], 48)
    decision = guest.ok(*guest.put(bytes(state)), *listed)
    return guest.exporting(
        "tenon:workflow/workflow",
        WORKFLOW_TYPES,
        step=(
            """(param "state" (list u8)) (param "event" $event)
                (result (result $decision (error string)))""",
            f"(param i32 i32 i32 i64 {'i32 ' * 6}) (result i32) {first} {decision}",
        ),
    )
