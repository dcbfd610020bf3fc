// The chosen POI on the map, with handles to move it and its corners.
// Only corners in view get handles, so that a river with thousands of them stays smooth.

import { STYLE } from "./drawing.js";
import { near, rings, simple } from "./geojson.js";

const MOST_HANDLES = 150;
const ROOM_FOR_MIDPOINT = 44;

export class Shape {
  /** With `onEdit(geometry)` it can be edited, and `onHint(text)` is told how. */
  constructor(map, geometry, { onEdit, onHint }) {
    Object.assign(this, { map, onEdit, onHint, geometry: near(map.getCenter().lng, geometry) });
    this.lines = simple(this.geometry).flatMap(({ type, coordinates }) =>
      rings(coordinates).map((points) => ({ points, type })),
    );
    this.outline = L.geoJSON(null, {
      style: STYLE,
      pointToLayer: (_, at) => L.circleMarker(at, { ...STYLE, radius: 10 }),
    }).addTo(map);
    this.handles = L.layerGroup().addTo(map);
    this.draw();
    this.placeHandles();
    map.on("moveend", this.placeHandles, this);
  }

  remove() {
    this.map.off("moveend", this.placeHandles, this);
    this.map.removeLayer(this.outline).removeLayer(this.handles);
  }

  bounds() {
    return this.outline.getBounds();
  }

  draw() {
    this.outline.clearLayers().addData(this.geometry);
  }

  placeHandles() {
    if (!this.onEdit || this.isDragging) return;
    this.handles.clearLayers();
    if (this.geometry.type === "Point") {
      this.addMover(this.bounds().getCenter());
      return this.onHint("Drag the point to move it.");
    }
    const view = this.map.getBounds();
    const corners = this.lines.flatMap((line) =>
      line.points
        .slice(0, isRing(line) ? -1 : undefined)
        .flatMap((point, index) => (view.contains(latLng(point)) ? [[line, index]] : [])),
    );
    const [top] = corners.map(([line, index]) => line.points[index]).sort((a, b) => b[1] - a[1]);
    const above = top && this.map.latLngToLayerPoint(latLng(top)).subtract([0, 30]);
    if (above) this.addMover(this.map.layerPointToLatLng(above));
    if (corners.length > MOST_HANDLES) return this.onHint("Zoom in to move its corners.");
    for (const [line, index] of corners) this.addCorner(line, index);
    this.onHint(
      "Drag a corner to move it, or a faint one to add it. Double-click one to remove it.",
    );
  }

  addMover(at) {
    const points = this.lines.flatMap((line) => line.points);
    this.addHandle(at, "mover", "Move", (to) => {
      for (const point of points)
        point.splice(0, 2, point[0] + to.lng - at.lng, point[1] + to.lat - at.lat);
      at = to;
    });
  }

  addCorner(line, index) {
    const { points } = line;
    const close = () => isRing(line) && (points[points.length - 1] = [...points[0]]);
    const corner = this.addHandle(latLng(points[index]), "corner", "Corner", ({ lng, lat }) => {
      points[index] = [lng, lat];
      close();
    });
    corner.on("dblclick", (event) => {
      L.DomEvent.stop(event);
      if (points.length <= (isRing(line) ? 4 : 2)) return;
      points.splice(index, 1);
      close();
      this.draw();
      this.edited();
    });

    if (line.type.endsWith("Point") || index + 1 === points.length) return;
    const [from, to] = [index, index + 1].map((at) =>
      this.map.latLngToLayerPoint(latLng(points[at])),
    );
    if (from.distanceTo(to) < ROOM_FOR_MIDPOINT) return;
    const middle = this.map.layerPointToLatLng(from.add(to).divideBy(2));
    const move = ({ lng, lat }) => (points[index + 1] = [lng, lat]);
    this.addHandle(middle, "midpoint", "Add a corner", move).on("dragstart", () =>
      points.splice(index + 1, 0, [middle.lng, middle.lat]),
    );
  }

  addHandle(at, kind, title, move) {
    const icon = L.divIcon({ className: `handle ${kind}`, iconSize: [26, 26] });
    const handle = L.marker(at, { icon, title, draggable: true, keyboard: false });
    return handle.addTo(this.handles).on({
      dragstart: () => {
        this.isDragging = true;
        for (const other of this.handles.getLayers())
          if (other !== handle) this.handles.removeLayer(other);
      },
      drag: () => {
        move(handle.getLatLng());
        this.draw();
      },
      dragend: () => {
        this.isDragging = false;
        this.edited();
      },
    });
  }

  edited() {
    this.onEdit(near(0, this.geometry));
    // Afterwards, since Leaflet has yet to finish with the handle that was used.
    setTimeout(() => this.map.hasLayer(this.handles) && this.placeHandles());
  }
}

const latLng = ([lon, lat]) => L.latLng(lat, lon);
const isRing = ({ type }) => type.endsWith("Polygon");
