"""Flag the fixes that analyses should leave out. Nothing is ever deleted."""

from lachesis.cleaning.flagging import flag_fixes
from lachesis.cleaning.rules import REASONS, Rules

__all__ = ["REASONS", "Rules", "flag_fixes"]
