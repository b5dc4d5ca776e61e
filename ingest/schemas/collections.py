"""Lists and objects of a JSON body, whose validation stops at the first fault.

Pydantic otherwise reports every one, and each report is hundreds of times the size of its cause.
"""

from typing import Annotated, TypeVar

from pydantic import Field

T = TypeVar("T")

Items = Annotated[list[T], Field(fail_fast=True)]
Entries = Annotated[dict[str, T], Field(fail_fast=True)]
