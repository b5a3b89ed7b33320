"""Writes src/tenon_client/types.py: `generate.py OPENAPI_JSON [--check]`."""

import argparse
import json
import re
import subprocess
import sys
from copy import deepcopy
from pathlib import Path
from typing import Any

OUTPUT = Path(__file__).parent.parent / "src/tenon_client/types.py"
HEADER = '"""The JSON of the API. scripts/generate.py writes this from the OpenAPI document."""'
GENERATOR = [
    "--input-file-type=openapi",
    "--output-model-type=typing.TypedDict",
    "--target-python-version=3.11",
    "--enum-field-as-literal=all",
    # A later host may add fields.
    "--no-use-closed-typed-dict",
    "--use-schema-description",
    "--use-field-description",
    "--use-single-line-docstring",
    "--no-formatters",
    f"--custom-file-header={HEADER}",
]
RUFF = ["--isolated", "--quiet", "--line-length=100", "--target-version=py311", "-"]

Schemas = dict[str, Any]


def alternatives(schema: Any, schemas: Schemas) -> list[Any]:
    """The plain objects that it may be, since a TypedDict cannot extend a union."""
    if "$ref" in schema:
        return alternatives(schemas[schema["$ref"].rpartition("/")[2]], schemas)
    if "oneOf" in schema:
        return [it for option in schema["oneOf"] for it in alternatives(option, schemas)]
    if "allOf" not in schema:
        return [schema]
    wholes: list[Any] = [{}]
    for part in schema["allOf"]:
        wholes = [joined(whole, it) for whole in wholes for it in alternatives(part, schemas)]
    return wholes


def joined(first: Any, second: Any) -> Any:
    return {
        **second,
        **first,
        "properties": first.get("properties", {}) | second.get("properties", {}),
        "required": first.get("required", []) + second.get("required", []),
    }


def with_named_entries(schemas: Schemas) -> Schemas:
    """`Page_CallRecord` spells out its entries, which would make them a type of their own."""
    named = deepcopy(schemas)
    for name, schema in named.items():
        if name.startswith("Page_"):
            schema["properties"]["entries"]["items"] = reference(name.removeprefix("Page_"))
    return named


def with_named_variants(schemas: Schemas) -> Schemas:
    """Gives each member of a union that has a `type` its own class, such as `TextPiece`."""
    named = dict(schemas)
    for name, schema in schemas.items():
        variants = alternatives(schema, schemas)
        tags = [it.get("properties", {}).get("type", {}).get("enum") for it in variants]
        if len(variants) > 1 and all(tags):
            names = [pascal_case(tag[0]) + name.removeprefix("Thread") for tag in tags]
            if taken := named.keys() & names:
                sys.exit(f"two types would be named {taken}")
            named |= zip(names, variants, strict=True)
            named[name] = {"oneOf": [reference(it) for it in names]}
    return named


def reference(name: str) -> Any:
    return {"$ref": f"#/components/schemas/{name}"}


def pascal_case(tag: str) -> str:
    return re.sub("[-_]", "", tag.title())


def through(text: str, *module: str) -> str:
    command = [sys.executable, "-m", *module]
    return subprocess.check_output(command, input=text, encoding="utf-8")


def module_for(document: Any) -> str:
    schemas = with_named_variants(with_named_entries(document["components"]["schemas"]))
    document = {**document, "paths": {}, "components": {"schemas": schemas}}
    code = through(json.dumps(document), "datamodel_code_generator", *GENERATOR)
    code = through(code, "ruff", "check", "--select=I,F401", "--fix", *RUFF)
    return through(code, "ruff", "format", *RUFF)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("document", type=Path)
    parser.add_argument("--check", action="store_true", help="write nothing, and fail if stale")
    arguments = parser.parse_args()
    module = module_for(json.loads(arguments.document.read_bytes())).encode()
    if not arguments.check:
        OUTPUT.write_bytes(module)
    elif OUTPUT.read_bytes() != module:
        sys.exit(f"{OUTPUT} is stale\nhint: run scripts/generate.py without --check")
