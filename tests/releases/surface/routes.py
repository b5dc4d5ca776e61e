"""The routes, from OpenAPI. Schemas are spelled out in place, since their names are no promise."""

from tests.releases.surface.comparison import REQUIRED


def describe_routes(openapi):
    return {
        f"{method.upper()} {path}": _describe_operation(operation, openapi)
        for path, operations in openapi["paths"].items()
        for method, operation in operations.items()
    }


def _describe_operation(operation, openapi):
    def bodies(part, is_request):
        return {
            media_type: _Schemas(openapi, is_request).describe(content.get("schema", {}))
            for media_type, content in part.get("content", {}).items()
        }

    parameters = {f"{each['in']} {each['name']}": each for each in operation.get("parameters", [])}
    request = operation.get("requestBody", {})
    required = [name for name, each in parameters.items() if each.get("required")]
    return {
        "parameters": {
            name: _Schemas(openapi, is_request=True).describe(each["schema"])
            for name, each in parameters.items()
        },
        "request": bodies(request, is_request=True),
        "responses": {
            status: bodies(response, is_request=False)
            for status, response in operation["responses"].items()
        },
        REQUIRED: required + ["body"] * request.get("required", False),
    }


class _Schemas:
    def __init__(self, openapi, is_request):
        self._named = openapi["components"]["schemas"]
        self._is_request = is_request

    def describe(self, schema, within=(), discriminator=None):
        """The forms that a value may take, by type. A union has those of all its members."""
        if reference := schema.get("$ref"):
            if reference in within:
                return {}
            named = self._named[reference.rpartition("/")[2]]
            return self.describe(named, (*within, reference), discriminator)
        if members := schema.get("anyOf") or schema.get("oneOf"):
            discriminator = schema.get("discriminator", {}).get("propertyName", discriminator)
            forms = {}
            for member in members:
                forms = _merged(forms, self.describe(member, within, discriminator))
            return forms
        kind = schema.get("type", "any")
        if tag := schema.get("properties", {}).get(discriminator, {}).get("const"):
            kind = f"{discriminator}={tag}"
        return {kind: self._contents(schema, within)}

    def _contents(self, schema, within):
        values = [schema["const"]] if "const" in schema else schema.get("enum", [])
        parts = dict(schema.get("properties", {}))
        parts |= {f"[{index}]": each for index, each in enumerate(schema.get("prefixItems", []))}
        for keyword in ("items", "additionalProperties"):
            if isinstance(schema.get(keyword), dict):
                parts["[*]"] = schema[keyword]
        contents = {repr(value): {} for value in values}
        contents |= {name: self.describe(part, within) for name, part in parts.items()}
        if self._is_request and "properties" in schema:
            contents[REQUIRED] = schema.get("required", [])
        return contents


def _merged(first, second):
    if isinstance(first, list):  # A union requires only what all its members do.
        return [name for name in first if name in second]
    both = {name: _merged(first[name], second[name]) for name in first if name in second}
    return first | second | both
