// Zooming and panning, in one direction.

import { clamp } from "page/geometry.js";

/** Turns places in a picture into shares of the view. Both run from 0 to 1. */
export class Axis {
  centre = 0.5;
  zoom = 1;

  /**
   * @param {number} mostZoom
   * @param {{ centresEdges?: boolean }} options Whether the picture's edge may come to the middle.
   */
  constructor(mostZoom, { centresEdges = false } = {}) {
    this.mostZoom = Math.max(mostZoom, 1);
    this.centresEdges = centresEdges;
  }

  /** @param {number} place */
  toView(place) {
    return 0.5 + (place - this.centre) * this.zoom;
  }

  /** @param {number} share */
  fromView(share) {
    return this.centre + (share - 0.5) / this.zoom;
  }

  /**
   * Goes as near to this as the picture's edges allow.
   * @param {number} centre
   * @param {number} zoom
   */
  set(centre, zoom = this.zoom) {
    this.zoom = clamp(zoom, 1, this.mostZoom);
    const reach = (this.centresEdges ? Math.min(this.zoom - 1, 1) : 1 - 1 / this.zoom) / 2;
    this.centre = clamp(centre, 0.5 - reach, 0.5 + reach);
  }

  /**
   * @param {number} factor
   * @param {number} anchor The share of the view that stays where it is.
   */
  magnify(factor, anchor) {
    const zoom = clamp(this.zoom * factor, 1, this.mostZoom);
    this.set(this.fromView(anchor) - (anchor - 0.5) / zoom, zoom);
  }

  /** @param {number} share */
  pan(share) {
    this.set(this.centre + share / this.zoom);
  }

  /**
   * Moves only if the place is out of view.
   * @param {number} place
   */
  reveal(place, share = 0.5) {
    if (Math.abs(this.toView(place) - 0.5) > 0.5) this.set(place - (share - 0.5) / this.zoom);
  }
}
