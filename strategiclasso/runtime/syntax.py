"""Values and choices as they are typed on a command line: `0.1`, `[1, 2]`, `fixed(value=0.1)`.

The text is parsed, never evaluated.
"""

import ast
import json
import tomllib
from typing import Any

from strategiclasso.runtime.errors import InputError

_WORDS = {"true": True, "false": False, "inf": float("inf"), "nan": float("nan")}


def _literal(node: ast.expr) -> Any:
    if isinstance(node, ast.Name):
        return _WORDS.get(node.id, node.id)
    if isinstance(node, ast.List | ast.Tuple):
        return [_literal(item) for item in node.elts]
    if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.USub):
        return -_literal(node.operand)
    if isinstance(node, ast.Call) and isinstance(node.func, ast.Name) and not node.args:
        return {"kind": node.func.id} | {key.arg: _literal(key.value) for key in node.keywords}
    return ast.literal_eval(node)


def _parse(text: str) -> Any:
    try:
        return _literal(ast.parse(text.strip(), mode="eval").body)
    except SyntaxError, ValueError, TypeError, RecursionError:
        raise InputError(
            f"cannot read '{text:.60}'; options are named, as in fixed(value=0.1)"
        ) from None


def parse_choice(text: str) -> Any:
    """`"fixed(value=0.1)"` as `{"kind": "fixed", "value": 0.1}`."""
    return _parse(text) if "(" in text else {"kind": text}


def parse_value(text: str) -> Any:
    """A TOML value, a list whose words need no quotes, or else the text itself."""
    text = text.strip()
    try:
        return tomllib.loads(f"value = {text}")["value"]
    except tomllib.TOMLDecodeError:
        pass
    try:
        value = _parse(text)
    except InputError:
        return text
    return text if isinstance(value, dict) and not text.startswith("{") else value


def split_list(text: str) -> list[str]:
    """Split at the commas that are outside all brackets."""
    items, depth = [""], 0
    for character in text:
        depth += (character in "([{") - (character in ")]}")
        if character == "," and depth == 0:
            items.append("")
        else:
            items[-1] += character
    return [item.strip() for item in items if item.strip()]


def write_value(value: Any) -> str:
    """A value as it is typed."""
    if isinstance(value, dict) and "kind" in value:
        return write_choice(value["kind"], {k: v for k, v in value.items() if k != "kind"})
    if isinstance(value, list):
        return "[" + ", ".join(map(write_value, value)) + "]"
    if isinstance(value, str) and value.isidentifier():
        return value
    return json.dumps(value, ensure_ascii=False).removesuffix(".0")


def write_choice(kind: str, options: dict[str, Any]) -> str:
    """The inverse of `parse_choice`."""
    listed = ", ".join(f"{key}={write_value(value)}" for key, value in options.items())
    return f"{kind}({listed})" if listed else kind
