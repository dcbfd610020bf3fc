"""What is too much to read. Each limit lies well above what people really bring."""

MB = 1024**2
GB = 1024**3

MAX_UPLOAD_BYTES = 10 * GB
MAX_UNPACKED_BYTES = 100 * GB
# Tracks shrink 5 to 30 times when packed. Small archives may shrink more.
MAX_PACKING_RATIO = 250
ALWAYS_UNPACKED_BYTES = 256 * MB
MAX_FILES = 200_000
MAX_ARCHIVE_DEPTH = 4

MAX_LINE_BYTES = 1 * MB
MAX_COLUMNS = 2_000
MAX_JSON_DEPTH = 100
# Workbooks, Parquet files of map layers and single JSON records are held in memory whole.
MAX_WORKBOOK_BYTES = 1 * GB
MAX_SHEET_CELLS = 30_000_000
MAX_RECORD_BYTES = 256 * MB

# A file with more unreadable rows than both of these is being misread, and is refused.
MAX_BAD_ROWS = 10
MAX_BAD_SHARE = 0.2
