"""What columns are called, by vendors and by people. To teach a new layout, add its words here.

Spellings are compared in lower case, without accents, punctuation or spaces. Earlier ones win.
"""

ROLES = {
    "subject": "Animal, person or vehicle",
    "device": "Tag, collar or phone",
    "time": "Date and time, or time of day",
    "date": "Date, if in a column of its own",
    "lon": "Longitude or easting",
    "lat": "Latitude or northing",
    "altitude": "Altitude (m)",
    "altitude_ft": "Altitude (feet)",
    "speed": "Speed, in an unknown unit",
    "speed_mps": "Speed (m/s)",
    "speed_kmh": "Speed (km/h)",
    "speed_mph": "Speed (mph)",
    "speed_knots": "Speed (knots)",
    "heading": "Heading (degrees)",
    "accuracy": "Accuracy (m)",
    "dop": "Dilution of precision",
    "satellites": "Number of satellites",
    "mode": "Mode of transport",
    "occupied": "Whether a taxi has a passenger",
    **{f"a{axis}": f"Accelerometer, {axis}" for axis in "xyz"},
    **{f"g{axis}": f"Gyroscope, {axis}" for axis in "xyz"},
    **{f"gravity_{axis}": f"Gravity, {axis}" for axis in "xyz"},
    "car_longitudinal": "The vehicle's own acceleration, forward (m/s²)",
    "car_lateral": "The vehicle's own acceleration, left (m/s²)",
    "flag": "Flag from Lachesis",
    "status": "Whether the fix succeeded",
    "sensor": "Kind of sensor",
    "point": "Position, as POINT (x y)",
    "lat_lon": "Latitude, then longitude, in one cell",
    "lon_lat": "Longitude, then latitude, in one cell",
    "east_west": "E or W",
    "north_south": "N or S",
    "utm_zone": "UTM zone",
    "year": "Year",
    "month": "Month",
    "day": "Day of the month",
    "day_of_year": "Day of the year",
    "hour": "Hour",
    "minute": "Minute",
    "second": "Second",
    "am_pm": "AM or PM",
}


def _each(stems: str, endings: str = "", starts: str = "") -> list[str]:
    return [
        start + stem + ending
        for start in ["", *starts.split()]
        for stem in stems.split()
        for ending in ["", *endings.split()]
    ]


def _named(nouns: str) -> list[str]:
    endings = ["localidentifier", "id", "sid", "identifier", "code", "no", "nr", "num", "number"]
    spelled = [noun + ending for noun in nouns.split() for ending in [*endings, "", "name"]]
    return spelled + [f"id{noun}" for noun in nouns.split()]


_DEGREES = "deg degrees dd decimal decimaldegrees wgs84 wgs n e e7 e6"
_SPEED = "speed groundspeed gpsspeed locationspeed velocity sog geschwindigkeit vitesse velocidad"
_ALTITUDE = """altitude alt elevation elev ele heightabovemsl heightmsl mslaltitude
    heightaboveellipsoid height heightraw hohe hoehe altitud"""
_SPECIES = """bird bear deer elk wolf fox lion puma cougar coyote moose caribou elephant turtle
    seal whale shark fish bat cat dog cow sheep goat horse boar lynx"""

# Coordinates that are named so are degrees. The others may be in any coordinate system.
LON = _each("longitude lon lng long", _DEGREES, "gps location position decimal")
LON += _each("langengrad laengengrad lange longitud longitudine lengtegraad 经度 долгота")
LAT = _each("latitude lat", _DEGREES, "gps location position decimal")
LAT += _each("breitengrad breite latitud latitudine breedtegraad 纬度 широта")
EASTING = _each("easting east", "m", "utm gpsutm") + _each("utme utmx xutm rechtswert")
NORTHING = _each("northing north", "m", "utm gpsutm") + _each("utmn utmy yutm hochwert")
# These may be degrees, a map's grid, or metres from any point.
BARE_X = _each("x", "m coord coordinate", "point pos coords")
BARE_Y = _each("y", "m coord coordinate", "point pos coords")

SPELLINGS = {
    "subject": [
        "subject",
        *_named("subject individual animal person participant user vehicle taxi truck bus car"),
        *_each("uid aid indiv indident ind mmsi vin plate licenseplate tier"),
        *_each(_SPECIES, "id name no", "id"),
        *_named("individu individuo individuum"),
        *_each("deployid 车牌号 车牌 车辆编号 个体"),
        "devicename",
    ],
    "device": [
        "device",
        *_named("tag collar device logger tracker transmitter phone"),
        *_each("taglocal tagident devicetag gpssensorsid sensorid unitid imei ctn ptt productid"),
        *_named("halsband collier collare sender balise"),
        *_each("ring", "id no nr number"),
        *_each("esn"),
        *_each("serial", "number no", "device deviceinfo collar tag"),
    ],
    "lon": ["geometryx", *LON, *EASTING, *BARE_X],
    "lat": ["geometryy", *LAT, *NORTHING, *BARE_Y],
    "altitude": ["altitudem", *_each(_ALTITUDE, "m meters metres", "gps location"), "geometryz"],
    "altitude_ft": [name + unit for name in _ALTITUDE.split() for unit in ("ft", "feet")],
    "speed_mps": [n + u for n in _SPEED.split() for u in ("mps", "ms")],
    "speed_kmh": [n + u for n in _SPEED.split() for u in ("kmh", "kph", "kmph", "kmhr")],
    "speed_mph": [name + "mph" for name in _SPEED.split()],
    "speed_knots": [n + u for n in _SPEED.split() for u in ("knots", "kn", "kt", "kts")],
    "speed": _SPEED.split(),
    "heading": _each(
        "heading course bearing direction cog locationorientation", "deg degrees", "gps"
    ),
    "accuracy": _each(
        """accuracy horizontalaccuracy hacc horizontalerror horizer locationerrornumerical
        eobshorizontalaccuracyestimate ehpe""",
        "m meters",
        "gps location",
    ),
    "dop": _each("dop hdop pdop horizontaldilution positionaldilution", starts="gps"),
    "satellites": _each(
        "satellites satellitecount satcount satsused sats sat numsats nsats", starts="gps"
    ),
    "mode": _each("mode transportmode transportationmode travelmode"),
    "occupied": _each("occupied occupancy hired", "status flag", "is")
    + _each("haspassenger withpassenger passengeronboard passengerstatus 载客 载客状态 是否载客"),
    "flag": ["flag"],
    "status": _each("fixstatus fixtype fixattempt fixatt typeoffix", starts="gps eobs"),
    "sensor": _each("sensortype datatype recordtype locationtype positiontype type"),
    "point": _each("geometry wkt geom thegeom point"),
    "lat_lon": _each("latlon latlng latlong latitudelongitude", starts="gps"),
    "lon_lat": _each("lonlat lnglat longlat longitudelatitude", starts="gps"),
    "east_west": _each("ew eastwest lonhemisphere londir"),
    "north_south": _each("ns northsouth lathemisphere latdir"),
    "utm_zone": _each("utmzone zone", starts="gps"),
    "year": _each("year yr yyyy jahr", starts="utc gmt"),
    "month": _each("month mon monat", starts="utc gmt"),
    "day": _each("day", starts="utc gmt"),
    "day_of_year": _each("dayofyear julianday doy yday jday"),
    "am_pm": ["ampm"],
    "hour": _each("hour hr hh stunde", starts="utc gmt"),
    "minute": _each("minute min", starts="utc gmt"),
    "second": _each("second sec ss sekunde", starts="utc gmt"),
}

# With one of these words, a latitude or a longitude is not that of the fix.
OTHER_POSITIONS = set(_each("argos iridium deploy start end capture release home error"))

# These may hold both degrees in one cell, in either order.
PAIRS = _each("position location coordinates coordinate coords gps geopoint point", starts="gps")

# These name a subject only if their values repeat. Otherwise they number the rows.
MAYBE_SUBJECT = _each("id objectid name identifier burst trackid trajid trajectoryid")
ROW_ID = r"[-\d.]+|\S{16,}"  # a number, or a hash or UUID
# These never name one, however much they look like it.
NEVER_SUBJECT = (
    "valid|grid|trip|stop|stay|seg|event|fix|sat|study|project|place|cell|zone|type|status|taxon|species|"
    "activity|session|route|street|road|location|poi|city|country|file|provider|source|dgps"
)

# Compared after words for the zone have been taken out. The values decide which is which.
TIMES = _each(
    """fixtime fixdatetime fixdate timestamp datetime dateandtime dateandtimes time date
    acquisitiontime acquisitiondate acqtime trackedat recordedat telemdate devicetime locationtime
    positiontime basedatetime epoch unixtime unixtimestamp tst ts t dt when timeofday
    hhmmss hhmm hour
    datum zeit uhrzeit zeitstempel heure fecha hora fechahora data ora tijd 时间 日期""",
    "s ms iso iso8601",
    "gps",
)
TIMES.insert(0, "gpsfixtime")
DATES = _each("date datum fecha data", starts="gps")
CLOCKS = _each("time zeit uhrzeit heure hora ora tijd", starts="gps")

DEPLOYMENT = {
    "start": _each(
        "deployon deploy deploymentstart start from begin capture release attached on",
        "date time timestamp datetime",
        "date",
    ),
    "end": _each(
        "deployoff deploymentend end to until stop retrieval removal removed off",
        "date time timestamp datetime",
        "date",
    ),
}

# Movebank's times are UTC and its speeds m/s, and these columns are Movebank's.
MOVEBANK = {"locationlong", "deployondate", "deployontimestamp", "individuallocalidentifier"}

# Columns, and the values in them, with which a file disowns a fix.
_YES = r"^(true|t|yes|y|1|1\.0|wahr|vrai)$"
_NO = r"^(false|f|no|n|0|0\.0|falsch|faux)$"
MARKS = {
    **dict.fromkeys(_each("visible valid isvalid"), f"{_NO}|^(v|void|no.?fix)$"),
    **dict.fromkeys(
        _each("outlier", starts="is marked manuallymarked algorithmmarked importmarked"), _YES
    ),
    **dict.fromkeys(_each("predeployment predeploymentdata predata"), _YES),
    "error": r"error|crc|^(true|yes)$",
}
OCCUPIED = f"{_YES}|^(occupied|hired|busy|载客|重车)$"
VACANT = f"{_NO}|^(vacant|unoccupied|free|empty|空载|空车)$"
NO_MARK = r"^no.?(err|crc)"
OVERRULES_MARKS = {"manuallymarkedvalid": _YES}
FAILED = r"no.?fix|fail|invalid|time.?out|^no.?sat"
NOT_GPS = r"argos|doppler|iridium|status|^sensors?$|acceleration|magnetometer|accessory"
GPS_ALL_THE_SAME = r"(argos|iridium).*gps|gps.*(argos|iridium)"
# A bare O is east in German and west in French, so it is neither.
POSITIVE_SIDE = r"^(n|e|os|oo|le|\+)"
NEGATIVE_SIDE = r"^(s|z|w|oe|ou|ov|-)"
BLANKS = ["", "na", "n/a", "#n/a", "nan", "nat", "null", "none", "-", "--", "\\n"]
