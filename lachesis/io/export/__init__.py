"""Write fixes and results in the formats that other tools read, a batch at a time."""

from lachesis.io.export.formats import FORMATS, Format, formats_for, write
from lachesis.io.export.stop_ids import with_stop_ids

__all__ = ["FORMATS", "Format", "formats_for", "with_stop_ids", "write"]
