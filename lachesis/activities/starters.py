"""Categories' activities: the starter sets, and the lookup that falls back on them.

The words are those of OpenStreetMap's tags, CORINE's land cover and field notebooks.
"""

from functools import cache

import polars as pl

from lachesis.activities.tables import CATEGORIES, IGNORE

_ROADS = """road, roads, highway, motorway, motorway link, trunk, trunk link, primary, primary link,
    secondary, secondary link, tertiary, tertiary link, unclassified, track, path, footway,
    cycleway, trail, railway, rail, road and rail networks and associated land"""
_BUILT_UP = """urban, urban fabric, continuous urban fabric, discontinuous urban fabric,
    artificial surfaces, industrial or commercial units, port areas, airports, construction sites,
    mineral extraction sites, green urban areas, sport and leisure facilities"""
_SCENERY = """boundary, administrative, municipality, municipalities, crossing, traffic signals,
    turning circle, street lamp, motorway junction, steps, service, living street, residential road,
    building, level crossing, buffer stop, switch, tower"""

_WILDLIFE = {
    "drinking": """water, waterhole, water hole, water point, waterpoint, waterpoints, water bodies,
        water courses, watering place, river, rivers, riverbank, stream, creek, canal, ditch, drain,
        lake, pond, pan, pool, spring, fountain, dam, earth dam, concrete dam, weir, reservoir,
        borehole, trough, pipeline, pipeline trough, well, water well""",
    "feeding": """feeder, feeding station, bait, bait site, salt lick, mineral lick, carcass,
        berry patch, landfill, dump sites, beehive, meadow, pasture, pastures, grass, grassland,
        natural grasslands, heath, moors and heathland, crop, farmland, arable land,
        non-irrigated arable land, orchard, vineyard, vineyards, fruit trees and berry plantations,
        complex cultivation patterns, heterogeneous agricultural areas, permanent crops,
        permanently irrigated land, rice fields, olive groves, agro-forestry areas,
        annual crops associated with permanent crops, land principally occupied by agriculture,
        land principally occupied by agriculture with significant areas of natural vegetation,
        natural grassland""",
    "resting": """bed, bed site, day bed, roost, cover, thicket, scrub, wood, forest, forests,
        broad-leaved forest, coniferous forest, mixed forest, transitional woodland-shrub,
        transitional woodland/shrub, sclerophyllous vegetation""",
    "denning": "den, burrow, sett, cave, cave entrance",
    "nesting": "nest, nest box, colony, rookery",
    "mating": "lek, rutting ground, mating site",
    "wallowing": "wallow, mud, marsh, wetland, inland marshes, salt marshes, peat bogs",
    "marking": "rub tree, scrape, latrine",
    "by a road": _ROADS,
    "near people": _BUILT_UP,
    IGNORE: _SCENERY,
}
_PEOPLE = {
    "home": "home, house, apartments, residential area, dormitory",
    "working": "work, office, company, factory, industrial, government",
    "studying": "school, university, college, library, kindergarten",
    "eating": "restaurant, cafe, fast food, food court, canteen, ice cream, bar, pub",
    "shopping": "shop, supermarket, convenience, mall, marketplace, bakery, clothes, retail, kiosk",
    "errands": "bank, atm, post office, townhall, hairdresser, fuel, charging station, car wash",
    "health care": "hospital, clinic, doctors, dentist, pharmacy",
    "exercising": "gym, fitness centre, sports centre, pitch, stadium, swimming pool",
    "leisure": "park, garden, playground, cinema, theatre, museum, zoo, attraction, viewpoint",
    "lodging": "hotel, hostel, motel, guest house, camp site",
    "worship": "place of worship, church, mosque, temple, synagogue",
    "in transit": """station, bus station, bus stop, tram stop, platform, subway entrance,
        aerodrome, parking""",
    IGNORE: _SCENERY,
}
STARTERS = {"wildlife": _WILDLIFE, "people": _PEOPLE}


@cache
def starter(kind: str) -> pl.DataFrame:
    """The starter set for "wildlife" or for "people", as a table of categories."""
    rows = [
        (category.strip(), activity)
        for activity, categories in STARTERS[kind].items()
        for category in categories.split(",")
    ]
    return pl.DataFrame(rows, CATEGORIES, orient="row")


def plain(words: pl.Expr) -> pl.Expr:
    """The spelling by which categories are compared, and in which activities are given."""
    return words.str.to_lowercase().str.replace_all(r"[\s_]+", " ").str.strip_chars()


def activities_of(names: pl.Series, categories: pl.DataFrame) -> pl.Series:
    """The activity of each category: by its row, by a starter set, or else the category itself.

    One that is qualified, such as "Dam, earthen", is also looked up by its first part.
    """
    own = categories.drop_nulls().sort("activity")
    known = pl.concat([own, *map(starter, STARTERS)]).select(plain(pl.all()))
    known = known.filter(pl.col("activity") != "").unique("category", keep="first")
    distinct = names.unique()
    whole = plain(pl.lit(distinct))
    spellings = (whole, whole.str.replace(r" ?[,;(&/].*", ""))
    looked_up = (each.replace_strict(*known.get_columns(), default=None) for each in spellings)
    found = pl.select(pl.coalesce(*looked_up, whole)).to_series()
    return names.replace_strict(distinct, found, return_dtype=pl.String).alias("activity")
