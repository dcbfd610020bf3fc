"""What people bring beside their tracks: map layers of POIs, and tables of field checks.

`pois.describe_layers(source) -> Description` is for an import form.
`pois.read_pois(source, choice=None) -> (table of POIS, PoiReport)`.
`checks.read_checks(source, timezone=None, date_order=None) -> table of CHECKS`.
`shapes.check_geometry(shape) -> shape`, repaired where that is safe.

A source is a path or a `lachesis.io.Source`. `forms` has the descriptions, choices and reports.
`lachesis.activities.opening` has `check_season(text) -> text` and `check_hours(text) -> text`.
All raise `InputError`.
"""
