"""Values as Python and R print them, which is how they reach a CSV from a data frame."""

import pyarrow.compute as pc

from graphlabel.ingest.content.cells import matches
from graphlabel.ingest.content.tables import Cells

_SCALAR = r"(?:(?:np|numpy)\.\w+|tensor|array|Decimal)\('?([^()'\[]*?)'?(?:, *\w+=[^()]*)?\)"
_ARRAY = (
    r"(?s)^\s*(?:(?:np\.|jnp\.)?[aA]rray|tensor|tf\.Tensor|DenseVector|matrix|list)"
    r"\(\s*(\[.*\])(?:,\s*\w+=.*)?\)\s*$"
)
_DECIMAL = r"-?\d+\.\d+(?:[eE][+-]?\d+)?"
_BARE_DECIMALS = rf"^({_DECIMAL}(?:(?: +|; ?){_DECIMAL})+)$"


def without_scalar_types(text: Cells) -> Cells:
    """`np.float64(0.25)` as 0.25 and `tensor(3)` as 3."""
    if not pc.any(pc.ends_with(text, ")")).as_py():
        return text
    return pc.replace_substring_regex(text, f"^{_SCALAR}$", r"\1")


def without_list_types(text: Cells) -> Cells:
    """`array([1., 2.], dtype=float32)`, `[np.int64(1)]`, `c(1, 2)` and `0.1 0.2` in brackets."""
    text = pc.replace_substring_regex(text, _BARE_DECIMALS, r"[\1]")
    if not matches(text, r"\w[(\[]").any():
        return text
    text = pc.replace_substring_regex(text, r"^(?:Float|Int)\d\d\[", "[")
    text = pc.replace_substring_regex(text, _ARRAY, r"\1")
    text = pc.replace_substring_regex(text, r"(?s)^(?:c|WrappedArray|ArraySeq)\((.*)\)$", r"[\1]")
    return pc.replace_substring_regex(text, _SCALAR, r"\1")
