"""What subjects did at their stops, from points of interest (POIs) and from field checks."""
