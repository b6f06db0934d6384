// What moves the map: the player through the epochs, and the camera.
/* exported startPlayer, startCamera, turned */
"use strict";

/**
 * The slider and the play button.
 * @param {(time: number, isPlaying: boolean) => void} show Is given a frame's number, or a time
 *   between two.
 */
function startPlayer(show) {
  const { epochs } = data.map;
  const last = epochs.length - 1;
  const slider = element("epoch");
  /** @type {d3.Timer | undefined} */
  let timer;
  /** @param {number} time */
  const go = (time) => {
    slider.value = String(Math.round(time));
    element("epoch-label").value = `epoch ${commas(epochs[Math.round(time)])}`;
    slider.setAttribute("aria-valuetext", element("epoch-label").value);
    show(time, timer !== undefined);
  };
  const stop = () => {
    timer?.stop();
    timer = undefined;
    element("play").textContent = "Play";
    go(slider.valueAsNumber);
  };
  slider.max = String(last);
  slider.addEventListener("input", stop);
  element("play").addEventListener("click", () => {
    if (timer) return stop();
    const start = slider.valueAsNumber % last;
    element("play").textContent = "Pause";
    timer = d3.timer((elapsed) => {
      const time = Math.min(start + elapsed / Math.min(1200, 8000 / last), last);
      go(time);
      if (time === last) stop();
    });
  });
  const finish = () => {
    slider.value = String(last);
    stop();
  };
  finish();
  return { finish };
}

/**
 * A place as a turned camera sees it: across, up, and towards the viewer.
 * @param {number[]} place
 * @param {{yaw: number, pitch: number}} angles
 */
function turned([x, y, z], { yaw, pitch }) {
  const towards = z * Math.cos(yaw) - x * Math.sin(yaw);
  return [
    x * Math.cos(yaw) + z * Math.sin(yaw),
    y * Math.cos(pitch) - towards * Math.sin(pitch),
    y * Math.sin(pitch) + towards * Math.cos(pitch),
  ];
}

/**
 * Of some slanted views, the one in which the first words hide each other least.
 * @param {number[][]} places
 */
function clearestView(places) {
  const views = d3.cross(d3.range(0.25, 6.2, 0.5), [0.35, 0.7, 1.05], (yaw, pitch) => {
    const seen = places.slice(0, 40).map((place) => turned(place, { yaw, pitch }));
    const gaps = d3.cross(seen, seen, (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]));
    return { yaw, pitch, spread: d3.sum(gaps.filter(Boolean), Math.log) };
  });
  const { yaw, pitch } = views.reduce((a, b) => (b.spread > a.spread ? b : a));
  return { yaw, pitch };
}

/**
 * Zooming, moving and turning, by pointer and by keyboard.
 * @param {d3.Selection<SVGSVGElement, unknown, HTMLElement, unknown>} svg
 * @param {number[][]} places
 * @param {{redraw: () => void, focus: () => number[] | undefined, onDeep: () => void}} map
 *   `focus` is where the selected word is on the screen.
 */
function startCamera(svg, places, { redraw, focus, onDeep }) {
  const home = clearestView(places);
  const depth = d3.select("#depth").property("hidden", data.map.axes < 3);
  const camera = {
    zoom: d3.zoomIdentity,
    isDeep: data.dimensions === 3,
    wasDragged: false,
    ...home,
    /** @param {boolean} isDeep */
    reset(isDeep) {
      Object.assign(camera, home, { isDeep });
      depth.attr("aria-pressed", isDeep);
      zoom.transform(svg, d3.zoomIdentity);
    },
    bringIntoView() {
      const { clientWidth, clientHeight } = element("map");
      const [x, y] = focus() ?? [0, 0];
      if (x < 0 || x > clientWidth || y < 0 || y > clientHeight)
        zoom.translateTo(svg, ...camera.zoom.invert([x, y]));
    },
  };
  const zoom = /** @type {d3.ZoomBehavior<SVGSVGElement, unknown>} */ (d3.zoom())
    .scaleExtent([0.5, 200])
    .clickDistance(4)
    .filter(({ type, ctrlKey, touches, button }) => {
      // The wheel scrolls the page until the map has been clicked, and one finger always does.
      if (type === "wheel") return ctrlKey || document.activeElement === svg.node();
      if (touches) return touches.length > 1;
      return !button && (!camera.isDeep || type === "dblclick");
    })
    .on("zoom", ({ transform }) => {
      camera.zoom = transform;
      redraw();
    });

  /** Zooming in also brings the selected word to the middle. @param {number} factor */
  const zoomBy = (factor) => {
    const point = focus();
    if (point && factor > 1) zoom.translateTo(svg, ...camera.zoom.invert([point[0], point[1]]));
    zoom.scaleBy(svg, factor);
  };
  /** @param {number} dx @param {number} dy */
  const turn = (dx, dy) => {
    camera.yaw += dx / 150;
    camera.pitch += dy / 150;
    redraw();
  };
  /** @type {Record<string, number[]>} */
  const arrows = { ArrowLeft: [1, 0], ArrowRight: [-1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };
  /** @type {Record<string, number>} */
  const factors = { "+": 1.5, "=": 1.5, "-": 1 / 1.5 };
  let pointer = [0, 0];
  let travelled = 0;

  svg
    .call(zoom)
    .style("touch-action", "pan-y")
    .on("pointerdown pointermove", ({ type, buttons, isPrimary, clientX, clientY }) => {
      if (!isPrimary || !buttons) return;
      const [dx, dy] =
        type === "pointerdown" ? [0, 0] : [clientX - pointer[0], clientY - pointer[1]];
      pointer = [clientX, clientY];
      travelled = type === "pointerdown" ? 0 : travelled + Math.hypot(dx, dy);
      camera.wasDragged = travelled > 4;
      if (camera.isDeep && camera.wasDragged) turn(dx, dy);
    })
    .on("keydown", (event) => {
      const { key, ctrlKey, metaKey, altKey } = event;
      if (ctrlKey || metaKey || altKey || !(key in arrows || key in factors)) return;
      event.preventDefault();
      const [dx, dy] = arrows[key] ?? [0, 0];
      if (key in factors) zoomBy(factors[key]);
      else if (camera.isDeep) turn(-20 * dx, -20 * dy);
      else zoom.translateBy(svg, (40 * dx) / camera.zoom.k, (40 * dy) / camera.zoom.k);
    });
  // Or the browser would scroll the page under two fingers as well.
  element("map").addEventListener(
    "touchmove",
    (event) => event.touches.length > 1 && event.cancelable && event.preventDefault(),
    { passive: false },
  );

  d3.select("#zoom-in").on("click", () => zoomBy(factors["+"]));
  d3.select("#zoom-out").on("click", () => zoomBy(factors["-"]));
  d3.select("#zoom-reset").on("click", () => camera.reset(camera.isDeep));
  depth.attr("aria-pressed", camera.isDeep).on("click", () => {
    onDeep();
    camera.reset(!camera.isDeep);
  });
  return camera;
}
