"""A Struct as the JSON schema that OpenAI's strict mode and Claude both accept."""

from typing import Any

import msgspec

Schema = dict[str, Any]


def strict_schema(shape: type[msgspec.Struct]) -> Schema:
    """Every property required, no others, and no defaults. `shape` may not contain itself.

    Nested Structs are written out in place, since not every server follows a `$ref`.
    """
    (root,), definitions = msgspec.json.schema_components([shape], ref_template="{name}")
    return _strict(root, definitions)


def _strict(node: Schema, definitions: dict[str, Schema]) -> Schema:
    # A class's name and docstring are for programmers. A field's description is for the model.
    named = definitions[node["$ref"]] if "$ref" in node else {}
    named = {key: value for key, value in named.items() if key not in ("title", "description")}
    node = {key: value for key, value in (named | node).items() if key not in ("$ref", "default")}
    if "properties" in node:
        fields = {name: _strict(each, definitions) for name, each in node["properties"].items()}
        node |= {"properties": fields, "required": list(fields), "additionalProperties": False}
    if "items" in node:
        node["items"] = _strict(node["items"], definitions)
    if "anyOf" in node:
        node["anyOf"] = [_strict(each, definitions) for each in node["anyOf"]]
    if "enum" in node:  # Strict mode wants a type, which msgspec leaves out here.
        names = {str: "string", int: "integer", bool: "boolean", type(None): "null"}
        types = sorted({names[type(each)] for each in node["enum"]})
        node["type"] = types[0] if len(types) == 1 else types
    return node
