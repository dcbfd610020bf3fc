// A Leaflet map for any page that includes the template explorer/map_assets.html.

export { createMap } from "../explorer/leaflet/basemap.js";
