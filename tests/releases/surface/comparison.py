"""A surface is a tree of names. It may gain names, but neither lose one nor require a new one."""

REQUIRED = "(required)"
"""The key of a list of the names that a caller must give."""


def breaks(released, today, path=()):
    """A sentence for each change that would stop a user of the release."""
    for name, branch in released.items():
        if name == REQUIRED:
            for added in sorted({*today.get(REQUIRED, ())} - {*branch}):
                yield f"{' > '.join((*path, added))} is now required"
        elif name in today:
            yield from breaks(branch, today[name], (*path, name))
        else:
            yield f"{' > '.join((*path, name))} is gone"
