"""Flag the fixes that analyses should leave out. Nothing is ever deleted.

`flagging.flag_fixes` does the work. It is not imported here, since that would load numba.
"""

from lachesis.cleaning.rules import REASONS, Rules

__all__ = ["REASONS", "Rules"]
