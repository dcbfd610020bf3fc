from django.db import migrations

# Doubles hardly compress and the Arrow tables already are, so the quickest method serves.
COMPRESSION = """
ALTER TABLE tracks_chunk
    ALTER path SET COMPRESSION lz4,
    ALTER attributes SET STORAGE EXTERNAL,
    ALTER extras SET STORAGE EXTERNAL
"""

# For SQL users: every stored fix as a point, before duplicates are dropped and fixes are flagged.
FIX_VIEW = """
CREATE VIEW tracks_fix AS
SELECT device.project_id, chunk.upload_id, device.name AS device,
       COALESCE(
           (SELECT subject_id FROM tracks_deployment AS deployment
            WHERE deployment.device_id = device.id AND NOT deployment.superseded
              AND fix.time <@ tstzrange(deployment.start, deployment."end", '[]')
            ORDER BY deployment.start DESC NULLS LAST LIMIT 1),
           series.subject_id
       ) AS subject_id,
       fix.time, fix.geometry
FROM tracks_chunk AS chunk
JOIN tracks_series AS series ON series.id = chunk.series_id
JOIN tracks_device AS device ON device.id = series.device_id,
LATERAL (
    SELECT to_timestamp(ST_M(point.geom)) AS time,
           ST_Force2D(point.geom)::geometry(Point, 4326) AS geometry
    FROM ST_DumpPoints(chunk.path) AS point WHERE point.path[1] <= chunk.fixes
) AS fix
"""


class Migration(migrations.Migration):
    dependencies = [("tracks", "0001_initial")]
    operations = [
        migrations.RunSQL(COMPRESSION, migrations.RunSQL.noop),
        migrations.RunSQL(FIX_VIEW, "DROP VIEW tracks_fix"),
    ]
