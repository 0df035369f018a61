"""Write Wikicell plugins in Python. `wikicell plugin build` writes this file anew each time."""

import inspect
import json
import re
import traceback
from collections.abc import Callable
from dataclasses import MISSING, dataclass, fields
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, TypeVar, Union, get_args, get_origin, get_type_hints

import wit_world
from componentize_py_types import Err
from wit_world.imports import context, pages, types

Settings = TypeVar("Settings")
Tool = TypeVar("Tool", bound=Callable[..., object])

_SCALARS = {str: "string", int: "integer", float: "number", bool: "boolean"}


def refusal(code: str, message: str, **details: object) -> Err[types.Error]:
    """An error to raise, like the host's. The message should tell a model what to do next."""
    return Err(types.Error(code, message, _compact(details) if details else None))


def config(settings: type[Settings]) -> Settings:
    """The plugin's settings, as the dataclass that `Plugin` was given."""
    return _load(settings, context.config())


@dataclass(kw_only=True)
class PageArguments:
    """The arguments that name a page. Inherit from it to add a tool's own."""

    id: Annotated[str | None, "Name the page by id, url or path."] = None
    url: str | None = None
    path: str | None = None
    locale: str | None = None

    def reference(self) -> types.PageRef:
        """Models send empty strings for what they leave out."""
        if self.id:
            return types.PageRef_Id(self.id)
        if self.url:
            return types.PageRef_Url(self.url)
        if self.path:
            return types.PageRef_Path(types.PagePath(self.path, self.locale or None))
        raise refusal("invalid", "Name the page: pass id, url or path.")

    def open(self) -> pages.Page:
        """Opens the page, which takes the capability `pages`."""
        return pages.open(self.reference())


class Plugin:
    """Collects tools. app.py ends with `WitWorld = plugin.world()`."""

    def __init__(self, name: str, version: str, description: str, settings: type | None = None):
        self._name = name
        self._runners: dict[str, Callable[[str], object]] = {}
        self._manifest: dict[str, Any] = {
            "name": name,
            "version": version,
            "description": description,
            "tools": [],
            "configSchema": _object_schema(settings) if settings else None,
        }

    def tool(self, *capabilities: str, **options: str) -> Callable[[Tool], Tool]:
        """Makes a function a tool, described by its docstring. It takes one dataclass or nothing.

        What it returns is answered as JSON, or as it is if it is a string. The options are `title`,
        `guidance` and `feature`.
        """

        def register(function: Tool) -> Tool:
            name, parameter = (
                function.__name__,
                next(iter(inspect.signature(function).parameters), ""),
            )
            kind = get_type_hints(function)[parameter] if parameter else None
            self._runners[name] = lambda text: function(_load(kind, text)) if kind else function()
            described = {
                "name": name,
                "title": name.replace("_", " ").capitalize(),
                "description": " ".join((function.__doc__ or "").split()),
                "capabilities": capabilities,
                "inputSchema": _object_schema(kind),
            }
            self._manifest["tools"].append(described | options)
            return function

        return register

    def world(self) -> type[wit_world.WitWorld]:
        """The class whose methods componentize-py exports."""
        manifest, call = json.dumps(self._manifest), self._call

        class World(wit_world.WitWorld):
            def describe(self) -> str:
                return manifest

            def call(self, name: str, arguments: str) -> list[wit_world.Block]:
                return [wit_world.Block_Text(call(name, arguments))]

        return World

    def _call(self, name: str, arguments: str) -> str:
        try:
            answer = self._runners[name](arguments)
            return answer if isinstance(answer, str) else _compact({} if answer is None else answer)
        except Err as refused:
            error = refused.value
            # The host would replace a refusal that is over the budget with `plugin-failed`.
            if len(f"{error.code}{error.message}{error.details}") > context.result_budget():
                error.details = None
            raise
        except Exception as error:
            # `traceback.format_exc` imports modules as it runs, and the sandbox has no files.
            frames = reversed(list(traceback.walk_tb(error.__traceback__)))
            places = [f"{frame.f_globals['__name__']}.py:{line}" for frame, line in frames]
            context.log(context.Level.ERROR, f"{error!r} at {', '.join(places)}")
            message = (
                f"The plugin `{self._name}` failed, and has logged why. Tell an administrator."
            )
            raise refusal("plugin-failed", message) from error


def _object_schema(kind: type | None) -> dict[str, Any]:
    schema: dict[str, Any] = {"type": "object", "properties": {}}
    for field in fields(kind) if kind else ():
        name, hint = _camel(field.name), get_type_hints(kind, include_extras=True)[field.name]
        schema["properties"][name] = _schema(hint)
        if field.default is MISSING and field.default_factory is MISSING:
            schema.setdefault("required", []).append(name)
        elif field.default not in (MISSING, None):
            schema["properties"][name]["default"] = field.default
    return schema


def _schema(hint: Any) -> dict[str, Any]:
    origin, parts = get_origin(hint), [part for part in get_args(hint) if part is not NoneType]
    if origin is Annotated:
        notes = [{"description": note} if isinstance(note, str) else note for note in parts[1:]]
        return _schema(parts[0]) | {key: value for note in notes for key, value in note.items()}
    if origin in (Union, UnionType) and len(parts) == 1:
        return _schema(parts[0])
    if origin is Literal:
        return _schema(type(parts[0])) | {"enum": parts}
    if origin is list:
        return {"type": "array", "items": _schema(parts[0])}
    if hint in _SCALARS:
        return {"type": _SCALARS[hint]}
    raise TypeError(f"{hint} has no schema; use str, int, float, bool, Literal, list or | None")


def _load(kind: type[Settings], text: str) -> Settings:
    names = {_camel(name): name for name in get_type_hints(kind)}
    return kind(**{names[name]: value for name, value in json.loads(text).items()})


def _camel(name: str) -> str:
    return re.sub(r"_(.)", lambda found: found[1].upper(), name)


def _compact(value: object) -> str:
    """The host's records are dataclasses, and are answered with camelCase names."""

    def record(item: Any) -> dict[str, object]:
        return {_camel(field.name): getattr(item, field.name) for field in fields(item)}

    return json.dumps(
        value, ensure_ascii=False, allow_nan=False, separators=(",", ":"), default=record
    )
