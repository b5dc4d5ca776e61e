"""An audit's population and sample, which are fixed before anyone answers."""

import zlib
from dataclasses import dataclass
from typing import Any

import numpy as np

from graphlabel.core.arrays import Bools, Floats, Ints
from graphlabel.core.errors import InvalidInputError, Notice
from graphlabel.core.results.audits import FAIR_CHANCE, AuditPlan, plan_audit


@dataclass(frozen=True)
class AuditTerms:
    """`min_confidence` and `size`, or else `target_precision`, which `size` may then limit."""

    min_confidence: float | None = None
    size: int | None = None
    target_precision: float | None = None


def draw(confidence: Floats, is_open: Bools, terms: AuditTerms) -> tuple[dict[str, Any], Ints]:
    """The audit's columns, and the sample's positions. `is_open` marks nodes with no real label."""
    if not is_open.any():
        raise InvalidInputError("nothing_to_audit", "Every node has a real label already.")
    threshold, size = terms.min_confidence or 0, terms.size or 1
    columns: dict[str, Any] = {"target_precision": terms.target_precision, "warnings": []}
    if (target := terms.target_precision) is not None:
        plan = plan_audit(confidence[is_open], target, terms.size)
        threshold, size = plan.min_confidence, plan.size
        columns |= {"allowed_errors": plan.allowed_errors, "warnings": _doubts(plan, target)}
    is_member = is_open & (confidence >= threshold)
    members = np.flatnonzero(is_member)
    if not len(members):
        raise InvalidInputError(
            "nothing_to_audit",
            f"No node without a real label has a confidence of {threshold:g} or more. The highest "
            f"is {confidence[is_open].max()}. Lower `min_confidence`.",
        )
    sample = np.random.default_rng().choice(members, min(size, len(members)), replace=False)
    columns |= {"min_confidence": threshold, "population": len(members), "size": len(sample)}
    return columns | {"members": zlib.compress(np.packbits(is_member).tobytes())}, sample


def positions_of(members: bytes) -> Ints:
    return np.flatnonzero(np.unpackbits(np.frombuffer(zlib.decompress(members), np.uint8)))


def _doubts(plan: AuditPlan, target: float) -> list[dict[str, str]]:
    if plan.allowed_errors < 0:
        raise InvalidInputError(
            "audit_too_small",
            f"Even without an error, {plan.size:,} answers could not prove a precision of "
            f"{target:g}. Allow a larger `size`, or lower the target.",
        )
    if plan.chance >= FAIR_CHANCE:
        return []
    detail = (
        f"Going by the job's confidence, this audit has a chance of {plan.chance:.0%} to prove "
        f"{target:g}. More labels, a larger `size` or a lower target would raise it."
    )
    return [Notice(code="audit_may_fail", detail=detail).model_dump()]
