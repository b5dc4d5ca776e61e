"""Values as Python and R print them, which is how they reach a CSV from a data frame."""

import pyarrow.compute as pc

from graphlabel.ingest.content.cells import matches
from graphlabel.ingest.content.tables import Cells

_SCALAR = r"(?:(?:np|numpy)\.\w+|tensor|Decimal)\('?([^()'\[]*?)'?(?:, *\w+=[^()]*)?\)"
_ARRAY = (
    r"(?s)^\s*(?:(?:np\.|jnp\.)?[aA]rray|tensor|tf\.Tensor|DenseVector|list)"
    r"\(\s*(\[.*\])(?:,\s*\w+=.*)?\)\s*$"
)


def without_scalar_types(text: Cells) -> Cells:
    """`np.float64(0.25)` as 0.25 and `tensor(3)` as 3."""
    if not pc.any(pc.ends_with(text, ")")).as_py():
        return text
    return pc.replace_substring_regex(text, f"^{_SCALAR}$", r"\1")


def without_list_types(text: Cells) -> Cells:
    """`array([1., 2.], dtype=float32)`, `[np.int64(1), np.int64(2)]` and `c(1, 2)` in brackets."""
    if not matches(text, r"\w\(").any():
        return text
    text = pc.replace_substring_regex(text, _ARRAY, r"\1")
    text = pc.replace_substring_regex(text, r"(?s)^c\((.*)\)$", r"[\1]")
    return pc.replace_substring_regex(text, _SCALAR, r"\1")
