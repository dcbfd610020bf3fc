// The workspace's map, in terms of the server's plane: Web Mercator, 2^32 units round.

import { addControl, createMap } from "../../kit/leaflet/basemap.js";

const PLANE_ZOOM = 24; // at which a pixel is a unit
const WORLD = 2 ** 32;
const MARGIN = 0.25;
const DENSITY_TILE = 512;

export const toLatLng = (x, y) => L.CRS.EPSG3857.pointToLatLng(L.point(x, y), PLANE_ZOOM);

export class MapView {
  constructor(element, basemap) {
    this.map = createMap(element, { basemap, center: null });
    new ResizeObserver(() => this.map.invalidateSize({ pan: false })).observe(element);
  }

  on(events, react) {
    this.map.on(events, react);
  }

  /** Calls back with the position on the plane, and on the screen. */
  onPointer(events, react) {
    this.map.on(events, ({ latlng, containerPoint }) =>
      react(this.map.project(latlng, PLANE_ZOOM), containerPoint),
    );
  }

  /** Adds or removes one of Leaflet's own layers. */
  toggle(layer, isShown) {
    this.map[isShown ? "addLayer" : "removeLayer"](layer);
  }

  addControl(element) {
    addControl(this.map, element, "topleft");
  }

  /** As "zoom_lat_lon". */
  get position() {
    const { lat, lng } = this.map.getCenter().wrap();
    return [this.map.getZoom(), lat.toFixed(6), lng.toFixed(6)].join("_");
  }

  /** Says whether the position could be read. */
  moveTo(position) {
    this.map.invalidateSize({ pan: false });
    const [zoom, lat, lon] = position?.split("_").map(Number) ?? [];
    return (
      [zoom, lat, lon].every(Number.isFinite) &&
      Boolean(this.map.setView([lat, lon], zoom, { animate: false }))
    );
  }

  /** What is on screen, with a margin so that a short pan needs nothing new. */
  frame(margin = MARGIN) {
    const { min, max } = this.map.getPixelBounds().pad(margin);
    const pixel = 2 ** (PLANE_ZOOM - this.map.getZoom());
    const [west, east] = [min.x, max.x].map((pixels) => Math.round(pixels) * pixel);
    // Leaflet cannot place anything beyond the top or the bottom of the world.
    const [north, south] = [min.y, max.y].map((pixels) =>
      Math.max(0, Math.min(Math.round(pixels) * pixel, WORLD)),
    );
    return { west, north, width: east - west, height: south - north, pixel };
  }

  /** `covered` is how many pixels on the right are hidden by a panel. */
  fit(box, { maxZoom = 17, covered = 0 } = {}) {
    this.map.invalidateSize({ pan: false });
    const corners = [
      toLatLng(box.west, box.north),
      toLatLng(box.west + box.width, box.north + box.height),
    ];
    this.map.fitBounds(corners, {
      maxZoom,
      paddingTopLeft: [16, 16],
      paddingBottomRight: [16 + covered, 16],
      animate: false,
    });
  }

  slide(pixels) {
    this.map.panBy([pixels, 0], { animate: false });
  }

  get zoom() {
    return this.map.getZoom();
  }

  /** A canvas that moves and scales with the map, and a function that lays it over a frame. */
  addSheet(className) {
    const canvas = document.createElement("canvas");
    const overlay = L.svgOverlay(
      canvas,
      [
        [0, 0],
        [0, 0],
      ],
      { className },
    ).addTo(this.map);
    const place = ({ west, north, width, height }) =>
      overlay.setBounds(
        L.latLngBounds(toLatLng(west, north), toLatLng(west + width, north + height)),
      );
    return { canvas, place };
  }

  /** Resolves once the tiles have come, and only then removes the earlier ones. No URL, no tiles. */
  async showDensity(url) {
    if (url === this.densityUrl) return;
    this.densityUrl = url;
    const options = {
      tileSize: DENSITY_TILE,
      zoomOffset: -1,
      maxZoom: this.map.getMaxZoom(),
      zIndex: 5,
      className: "density",
    };
    this.incoming?.remove();
    const layer = (this.incoming = url && L.tileLayer(url, options));
    if (layer) await new Promise((resolve) => layer.once("load remove", resolve).addTo(this.map));
    if (layer !== this.incoming) return;
    this.density?.remove();
    [this.density, this.incoming] = [layer, null];
  }
}
