// What moves the map: the player through the epochs, and the camera.
/* exported startPlayer, startCamera, turned */
"use strict";

/**
 * The slider and the play button.
 * @param {(time: number) => void} show Is given a frame's number, or a time between two.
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
    show(time);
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
  go(last);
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
 * @param {() => void} redraw
 */
function startCamera(svg, places, redraw) {
  const home = clearestView(places);
  const camera = { zoom: d3.zoomIdentity, isDeep: data.dimensions === 3, ...home };
  const zoom = /** @type {d3.ZoomBehavior<SVGSVGElement, unknown>} */ (d3.zoom())
    .scaleExtent([0.5, 200])
    .clickDistance(4)
    .filter(() => {
      const { type, ctrlKey, touches, button } = d3.event;
      // The wheel scrolls the page until the map has been clicked.
      if (type === "wheel") return ctrlKey || document.activeElement === svg.node();
      return !button && (!camera.isDeep || type === "dblclick" || touches?.length > 1);
    })
    .on("zoom", () => {
      camera.zoom = d3.event.transform;
      redraw();
    });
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
  svg
    .call(zoom)
    .on("pointerdown pointermove", () => {
      const { type, buttons, isPrimary, clientX, clientY } = d3.event;
      if (!isPrimary) return;
      if (type === "pointermove" && buttons && camera.isDeep)
        turn(clientX - pointer[0], clientY - pointer[1]);
      pointer = [clientX, clientY];
    })
    .on("keydown", () => {
      const { key, ctrlKey, metaKey, altKey } = d3.event;
      if (ctrlKey || metaKey || altKey || !(key in arrows || key in factors)) return;
      d3.event.preventDefault();
      const [dx, dy] = arrows[key] ?? [0, 0];
      if (key in factors) zoom.scaleBy(svg, factors[key]);
      else if (camera.isDeep) turn(-20 * dx, -20 * dy);
      else zoom.translateBy(svg, (40 * dx) / camera.zoom.k, (40 * dy) / camera.zoom.k);
    });
  const reset = () => {
    Object.assign(camera, home);
    zoom.transform(svg, d3.zoomIdentity);
  };
  d3.select("#zoom-in").on("click", () => zoom.scaleBy(svg, factors["+"]));
  d3.select("#zoom-out").on("click", () => zoom.scaleBy(svg, factors["-"]));
  d3.select("#zoom-reset").on("click", reset);
  const depth = d3
    .select("#depth")
    .property("hidden", data.map.axes < 3)
    .attr("aria-pressed", camera.isDeep);
  depth.on("click", () => {
    camera.isDeep = !camera.isDeep;
    depth.attr("aria-pressed", camera.isDeep);
    reset();
  });
  return { camera, zoom };
}
