"""JSON Schemas for the wire types, with every ruleset's own types filled in."""

from collections.abc import Iterable, Mapping
from typing import Any, get_args, get_origin

import msgspec

from tailcut_domain.messages import Action, Event, Options, View
from tailcut_domain.registry import Registry
from tailcut_domain.ruleset import AnyRuleset
from tailcut_domain.table.events import TABLE_EVENTS
from tailcut_service.api.http.paging import Page
from tailcut_service.store.ids import PLAYER_ID_PATTERN

Schema = dict[str, Any]

_COMPONENTS = "#/components/schemas/"


def ref(name: str) -> Schema:
    return {"$ref": _COMPONENTS + name}


class Schemas:
    """A collection of named schemas. A schema's name never depends on the others, or changes."""

    def __init__(self, registry: Registry) -> None:
        self._registry = registry
        self._named: dict[str, Schema] = {}
        self._of_rulesets: dict[type, Schema] = {}

    def of(self, annotation: Any, prefix: str = "") -> Schema:
        if get_origin(annotation) is Page:
            (item,) = get_args(annotation)
            name = f"{item.__name__}Page"
            fields = [(field.name, field.type) for field in msgspec.structs.fields(annotation)]
            annotation = msgspec.defstruct(name, fields, namespace={"__doc__": Page.__doc__})
        (schema,), found = msgspec.json.schema_components([annotation], ref_template="{name}")
        names = {name: name if name.startswith(prefix) else prefix + name for name in found}
        for name, component in found.items():
            component = _tidy(component, names) | {"title": names[name]}
            if self._named.setdefault(names[name], component) != component:
                raise ValueError(f"Two wire types are called {names[name]}. Rename the new one.")
        return dict(_tidy(schema, names))

    def of_ruleset(self, kind: type, ruleset: AnyRuleset) -> Schema:
        """Refer to a ruleset's type, prefixed with the ruleset's name unless games share it."""
        if kind not in self._of_rulesets:
            shared = kind.__module__ == Action.__module__
            self._of_rulesets[kind] = self.of(kind, "" if shared else _prefix(ruleset))
        return self._of_rulesets[kind]

    def name_of(self, kind: type) -> str:
        reference = self._of_rulesets.get(kind) or ref(kind.__name__)
        return str(reference["$ref"]).removeprefix(_COMPONENTS)

    def components(self) -> dict[str, Schema]:
        """Return every schema so far, with base classes as unions of the rulesets' types."""
        rulesets = self._registry.every_version
        unions: dict[type, dict[Any, Schema]] = {
            Action: {kind: self.of_ruleset(kind, it) for it in rulesets for kind in it.actions},
            Event: {kind: self.of(kind) for kind in TABLE_EVENTS}
            | {kind: self.of_ruleset(kind, it) for it in rulesets for kind in it.events},
            View: {it.view_type: self.of_ruleset(it.view_type, it) for it in rulesets},
        }
        options = [self._settled_options(ruleset) for ruleset in rulesets]
        named = dict(self._named)
        for base, members in unions.items():
            summary = (base.__doc__ or "").splitlines()[0]
            named[base.__name__] = {"description": summary, **_union(members)}
        named[Options.__name__] = {"description": Options.__doc__, "anyOf": _distinct(options)}
        named["RulesetName"] = {
            "description": "A ruleset that this server hosts.",
            "type": "string",
            "enum": [ruleset.name for ruleset in self._registry],
        }
        named["RoleName"] = {
            "description": "A side's role, or the word `null` for games that have none.",
            "type": "string",
            "enum": [*self._registry.roles, "null"],
        }
        named["Game"] = named["Game"] | self._by_ruleset()
        named |= self._new_games(named["NewGame"])
        return {name: _defaults_in_words(named[name]) for name in sorted(named)}

    def _by_ruleset(self) -> Schema:
        """Return the union by which TypeScript narrows a game; class generators skip `allOf`."""
        choices = [
            {
                "type": "object",
                "properties": {
                    "ruleset": {"const": it.name},
                    "options": self.of_ruleset(it.options_type, it),
                    "view": {"anyOf": [self.of_ruleset(it.view_type, it), {"type": "null"}]},
                },
                "required": ["ruleset", "options", "view"],
            }
            for it in self._registry.every_version
        ]
        return {"allOf": [{"anyOf": choices}]}

    def _settled_options(self, ruleset: AnyRuleset) -> Schema:
        """Refer to a reply's options, where every option is required and more may be added."""
        reference = self.of_ruleset(ruleset.options_type, ruleset)
        schema = self._named[self.name_of(ruleset.options_type)]
        schema["required"] = list(schema["properties"])
        schema.pop("additionalProperties", None)
        return reference

    def _new_games(self, general: Schema) -> dict[str, Schema]:
        """Split the request for a new game by ruleset, so that seats and options are exact."""
        named: dict[str, Schema] = {}
        choices = {}
        for ruleset in self._registry:
            prefix, seats = _prefix(ruleset), ruleset.seats
            settled = self._named[self.name_of(ruleset.options_type)]
            named[f"{prefix}OptionChoices"] = {
                "type": "object",
                "description": f"Options for {ruleset.title}. Those left out get their defaults.",
                "properties": settled["properties"],
                "additionalProperties": False,
            }
            bots = "|".join(ruleset.bots)
            seat = {"type": "string", "pattern": f"^(me|open|bot(:({bots}))?|{PLAYER_ID_PATTERN})$"}
            sizes = {"minItems": seats[0], "maxItems": seats[-1]}
            own = {
                "ruleset": {"type": "string", "enum": [ruleset.name]},
                "seats": general["properties"]["seats"] | {"items": seat} | sizes,
                "options": ref(f"{prefix}OptionChoices"),
            }
            name = f"New{prefix}Game"
            named[name] = general | {
                "title": name,
                "properties": general["properties"] | own,
                "examples": [{"ruleset": ruleset.name, "seats": ["me", *["bot"] * (seats[0] - 1)]}],
            }
            choices[ruleset.name] = ref(name)
        named["NewGame"] = {"description": general["description"], **_tagged("ruleset", choices)}
        return named


def _defaults_in_words(schema: Schema) -> Schema:
    """Move defaults into descriptions: openapi-typescript makes a field with one required."""
    if "properties" not in schema:
        return schema
    properties = {name: dict(it) for name, it in schema["properties"].items()}
    for name, field in properties.items():
        if "default" in field and name not in schema.get("required", ()):
            default = field.pop("default")
            if default not in (None, "", {}, []):
                said = f"By default `{msgspec.json.encode(default).decode()}`."
                field["description"] = f"{field.get('description', '')} {said}".strip()
    return schema | {"properties": properties}


def _prefix(ruleset: AnyRuleset) -> str:
    return ruleset.name.title().replace("_", "")


def _distinct(schemas: Iterable[Schema]) -> list[Schema]:
    return list({schema["$ref"]: schema for schema in schemas}.values())


def _union(members: Mapping[Any, Schema]) -> Schema:
    by_tag = {kind.__struct_config__.tag: schema for kind, schema in members.items()}
    if len(by_tag) < len(members):  # Two games use one tag, so it cannot tell them apart.
        return {"anyOf": list(members.values())}
    return _tagged(next(iter(members)).__struct_config__.tag_field, by_tag)


def _tagged(field: str, by_tag: Mapping[str, Schema]) -> Schema:
    mapping = {tag: schema["$ref"] for tag, schema in by_tag.items()}
    return {
        "oneOf": list(by_tag.values()),
        "discriminator": {"propertyName": field, "mapping": mapping},
    }


def _tidy(schema: Any, names: Mapping[str, str]) -> Any:
    """Point references at their components, and spell things as client generators expect."""
    if isinstance(schema, list):
        return [_tidy(item, names) for item in schema]
    if not isinstance(schema, dict):
        return schema
    if isinstance(target := schema.get("$ref"), str):
        notes = {key: schema[key] for key in ("description",) if key in schema}
        return ref(names.get(target) or target.removeprefix(_COMPONENTS)) | notes
    tidy = {key: _tidy(value, names) for key, value in schema.items()}
    if isinstance(values := tidy.get("enum"), list) and all(isinstance(it, str) for it in values):
        tidy.setdefault("type", "string")
    if isinstance(mapping := tidy.get("mapping"), dict) and "propertyName" in tidy:
        tidy["mapping"] = {tag: _COMPONENTS + names[name] for tag, name in mapping.items()}
    if "properties" in tidy and tidy.get("type") == "object":
        # A tag is required even where msgspec could do without it.
        tags = [name for name, it in tidy["properties"].items() if len(it.get("enum", ())) == 1]
        tidy["required"] = list(dict.fromkeys([*tags, *tidy.get("required", ())]))
    return tidy
