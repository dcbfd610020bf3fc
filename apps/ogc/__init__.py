"""Serves a project as OGC API Features, which QGIS and GDAL open by URL."""
