"""Serves `tenon:tool`. componentize-py imports this module, and keeps the memory as it then is."""

import importlib
import pkgutil
import sys
import traceback
from typing import Any

from componentize_py_types import Err  # type: ignore[import-not-found]
from wit_world import imports
from wit_world.exports import tools as wit

from . import _host, _json, _registry, _snapshot, log
from ._failure import InvalidArguments, ToolError
from ._reply import Media

# Or the import would leave `__pycache__` in the author's project.
sys.dont_write_bytecode = True
for _interface in pkgutil.iter_modules(imports.__path__):
    importlib.import_module(f"{imports.__name__}.{_interface.name}")
importlib.import_module("plugin")
_snapshot.preload()
log.capture_standard_logging()
_TOOLS = _registry.describe_all()


class Tools:
    def list(self) -> Any:
        return [_definition(tool) for tool in _TOOLS.values()]

    def call(self, request: Any) -> Any:
        _host.connect(imports)
        try:
            if request.name not in _TOOLS:
                raise InvalidArguments(f"this plugin has no tool `{request.name}`")
            reply = _TOOLS[request.name].call(request.arguments)
            return wit.Output(reply.value, [_part(part) for part in reply.parts], None)
        except InvalidArguments as error:
            failure = wit.Failure(_host.text(error), True, None)
        # Even `sys.exit` would trap if it got past here.
        except BaseException as error:  # noqa: BLE001
            _print_traceback(error)
            failure = wit.Failure(_host.text(_message(error)), False, None)
        raise Err(failure)


def _definition(tool: _registry.Tool) -> Any:
    return wit.Definition(
        name=tool.name,
        description=tool.description,
        input_schema=_json.dumps(tool.arguments.schema),
        output_schema=None if tool.output_schema is None else _json.dumps(tool.output_schema),
        read_only=tool.read_only,
        idempotent=tool.idempotent,
        extra=None,
    )


def _part(part: str | Media) -> Any:
    if isinstance(part, Media):
        return wit.Part_Media(wit.Media(part.mime_type, part.data, part.name, None))
    return wit.Part_Text(_host.text(part))


def _message(error: BaseException) -> str:
    if isinstance(error, ToolError):
        return str(error)
    message = f"{type(error).__name__}: {error}".removesuffix(": ")
    if isinstance(error, ModuleNotFoundError):
        message += "; import it at the top of plugin.py, so that it is built in"
    return message


def _print_traceback(error: BaseException) -> None:
    # The first frames are the SDK's own dispatch.
    frames = error.__traceback__
    while frames and frames.tb_frame.f_globals.get("__package__") == __package__:
        frames = frames.tb_next
    text = "".join(traceback.format_exception(type(error), error, frames))
    sys.stderr.write(text.replace(f'File "{_snapshot.PROJECT}', 'File "'))
