// The browser's half of CubeView. It asks the kernel for one frame at a time, so none queue up.

const DEGREES_PER_PIXEL = 0.4;
const CLICK_PIXELS = 4;
const SETTLING_MS = 200;
const HINT = "Drag to turn, use the wheel to zoom, and click on a source for its spectrum.";

const clamp = (value, low, high) => Math.min(high, Math.max(low, value));
const short = (value, digits = 3) => String(Number(value.toPrecision(digits)));

function add(parent, tag, attributes = {}, text = "") {
  const isSvg = tag === "svg" || parent instanceof SVGElement;
  const child = isSvg
    ? document.createElementNS("http://www.w3.org/2000/svg", tag)
    : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) child.setAttribute(name, value);
  if (text) child.textContent = text;
  return parent.appendChild(child);
}

// Returns the function that takes a voxel to its place in a frame.
function projection(frame, { width, height }) {
  const [a, e] = [frame.azimuth, frame.elevation].map((degrees) => (degrees * Math.PI) / 180);
  const right = [Math.cos(a), 0, -Math.sin(a)];
  const up = [Math.sin(a) * Math.sin(e), Math.cos(e), Math.cos(a) * Math.sin(e)];
  const stretch = [1, 1, frame.z_scale].map((factor) => factor * frame.scale * height);
  const along = (direction, voxel) =>
    voxel.reduce((sum, v, n) => sum + (v - frame.center[n]) * stretch[n] * direction[n], 0);
  return (voxel) => [width / 2 + along(right, voxel), height / 2 - along(up, voxel)];
}

function paintFrame(canvas, picture, frame, facts, marked) {
  [canvas.width, canvas.height] = [picture.width, picture.height];
  const pen = canvas.getContext("2d");
  pen.drawImage(picture, 0, 0);

  const unit = canvas.width / facts.size[0];
  const place = projection(frame, canvas);
  const corner = (bits) => place(facts.shape.map((length, n) => ((bits >> n) & 1) * length - 0.5));
  Object.assign(pen, { strokeStyle: "#fff5", fillStyle: "#fffc", lineWidth: unit });
  Object.assign(pen, { font: `${12 * unit}px sans-serif`, textAlign: "center" });
  pen.beginPath();
  for (let bits = 0; bits < 8; ++bits) {
    for (const bit of [1, 2, 4].filter((bit) => !(bits & bit))) {
      pen.moveTo(...corner(bits));
      pen.lineTo(...corner(bits | bit));
    }
  }
  pen.stroke();
  facts.axes.forEach((name, axis) => {
    const [[x0, y0], [x1, y1]] = [corner(0), corner(1 << axis)];
    const isEndOn = Math.hypot(x1 - x0, y1 - y0) < 40 * unit;
    if (!isEndOn) pen.fillText(name, (x0 + x1) / 2, (y0 + y1) / 2 - 4 * unit);
  });
  if (!marked) return;
  pen.strokeStyle = "#4dd2ff";
  pen.beginPath();
  pen.arc(...place(marked), 8 * unit, 0, 2 * Math.PI);
  pen.stroke();
}

function ticks(low, high, count) {
  const rough = (high - low) / count;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = [1, 2, 5, 10].find((factor) => factor * power >= rough) * power;
  const first = Math.ceil(low / step);
  return Array.from({ length: Math.floor(high / step) - first + 1 }, (_, n) => (first + n) * step);
}

// Each row has a spectral value, and the least and the greatest value there.
function plotSpectrum(svg, picked, numbers, width) {
  const [left, right, top, bottom] = [64, width - 24, 20, 140];
  const rows = Array.from(
    { length: numbers.length / 3 },
    (_, n) => numbers.slice(3 * n, 3 * n + 3),
  );
  const span = (values) => {
    const finite = values.filter(Number.isFinite);
    const [low, high] = [Math.min(...finite), Math.max(...finite)];
    return low < high ? [low, high] : [(finite[0] ?? 0) - 1, (finite[0] ?? 0) + 1];
  };
  const across = span(rows.map((row) => row[0]));
  const upward = span(rows.flatMap((row) => [row[1], row[2]]));
  const x = (value) => left + ((right - left) * (value - across[0])) / (across[1] - across[0]);
  const y = (value) => bottom - ((bottom - top) * (value - upward[0])) / (upward[1] - upward[0]);
  const line = (d, stroke, more) => add(svg, "path", { d, stroke, fill: "none", ...more });
  const label = (at, down, anchor, text) =>
    add(svg, "text", { x: at, y: down, "text-anchor": anchor }, text);

  svg.replaceChildren();
  svg.setAttribute("viewBox", `0 0 ${width} ${bottom + 36}`);
  line(`M${left},${top}V${bottom}H${right}`, "currentColor");
  for (const value of ticks(...across, width / 130)) {
    line(`M${x(value)},${bottom}v4`, "currentColor");
    label(x(value), bottom + 16, "middle", short(value, 10));
  }
  for (const value of ticks(...upward, 4)) {
    line(`M${left},${y(value)}h-4`, "currentColor");
    label(left - 6, y(value) + 4, "end", short(value, 6));
  }
  label((left + right) / 2, bottom + 32, "middle", picked.axis_unit);
  label(
    left,
    12,
    "start",
    `${picked.unit || "Value"} at pixel ${picked.voxel[0]}, ${picked.voxel[1]}`,
  );
  line(`M${x(picked.place)},${top}V${bottom}`, "#4dd2ff");
  const pieces = rows.map(([place, least, most], n) => {
    const move = n > 0 && Number.isFinite(rows[n - 1][1]) ? "L" : "M";
    return Number.isFinite(least) ? `${move}${x(place)},${y(least)}V${y(most)}` : "";
  });
  line(pieces.join(""), "#e8590c", { class: "spectrum", "stroke-width": 1.5 });
}

function render({ model, el }) {
  const facts = model.get("_facts");
  const [least, most] = facts.limits;
  const root = add(el, "div", { class: "teravox-view" });
  root.style.width = `${facts.size[0]}px`;
  const canvas = add(root, "canvas", { width: facts.size[0], height: facts.size[1] });
  const row = add(root, "label", {}, "Threshold");
  // Most of the slider's travel goes to the faint end, where the noise is.
  const slider = add(row, "input", { type: "range", min: 0, max: 1, step: 0.002 });
  const reading = add(row, "output");
  const status = add(root, "div", { role: "status" }, "Waiting for the kernel.");
  const plot = add(root, "svg");

  const asker = Math.random();
  let [isWaiting, isStale, isMoving, settling, shown, marked, drag] = [false, false, false];
  const ask = (kind, more) => {
    const names = ["azimuth", "elevation", "zoom", "threshold"];
    const view = Object.fromEntries(names.map((name) => [name, model.get(name)]));
    model.send({ kind, asker, density: isMoving ? 1 : devicePixelRatio, ...view, ...more });
  };
  const refresh = () => {
    slider.value = Math.cbrt((model.get("threshold") - least) / (most - least));
    reading.textContent = `${short(model.get("threshold"))} ${facts.unit}`;
    root.setAttribute("aria-busy", true);
    isStale = isWaiting;
    if (!isWaiting) ask("frame", { is_moving: isMoving });
    isWaiting = true;
  };
  // The kernel hears of a change only once the hand rests, and then sends the exact frame.
  const move = (changes) => {
    isMoving = true;
    for (const [name, value] of Object.entries(changes)) model.set(name, value);
    clearTimeout(settling);
    settling = setTimeout(() => {
      isMoving = false;
      model.save_changes();
      refresh();
    }, SETTLING_MS);
  };

  const receive = async (answer, [bytes] = []) => {
    if (answer.asker !== asker) return;
    status.textContent = answer.error ?? HINT;
    const copy = bytes && bytes.buffer.slice(bytes.byteOffset, bytes.byteOffset + bytes.byteLength);
    if (copy && answer.kind === "pick") {
      marked = answer.voxel;
      plotSpectrum(plot, answer, new Float64Array(copy), facts.size[0]);
    } else if (copy) {
      shown = [await createImageBitmap(new Blob([copy], { type: "image/jpeg" })), answer];
      if (!answer.is_exact) status.textContent = "Preview";
    }
    if (shown) paintFrame(canvas, ...shown, facts, marked);
    if (answer.kind !== "frame") return;
    isWaiting = false;
    root.setAttribute("aria-busy", isMoving);
    if (isStale) refresh();
  };

  canvas.onpointerdown = (event) => {
    canvas.setPointerCapture(event.pointerId);
    const angles = { azimuth: model.get("azimuth"), elevation: model.get("elevation") };
    drag = { x: event.clientX, y: event.clientY, isClick: true, ...angles };
  };
  canvas.onpointermove = (event) => {
    if (!drag) return;
    const [across, down] = [event.clientX - drag.x, event.clientY - drag.y];
    drag.isClick &&= Math.hypot(across, down) < CLICK_PIXELS;
    if (drag.isClick) return;
    move({
      azimuth: drag.azimuth + DEGREES_PER_PIXEL * across,
      elevation: clamp(drag.elevation + DEGREES_PER_PIXEL * down, -90, 90),
    });
  };
  canvas.onpointerup = (event) => {
    const [across, down] = [
      event.offsetX / canvas.clientWidth,
      event.offsetY / canvas.clientHeight,
    ];
    if (drag?.isClick) ask("pick", { across, down });
    drag = undefined;
  };
  canvas.onpointercancel = () => (drag = undefined);
  canvas.onwheel = (event) => {
    event.preventDefault();
    const pixels = event.deltaY * (event.deltaMode === event.DOM_DELTA_PIXEL ? 1 : 30);
    move({ zoom: clamp(model.get("zoom") * 2 ** (-pixels / 400), 0.25, 64) });
  };
  slider.oninput = () => move({ threshold: least + (most - least) * slider.value ** 3 });

  const changes = "change:azimuth change:elevation change:zoom change:threshold";
  model.on(changes, refresh);
  model.on("msg:custom", receive);
  refresh();
  return () => {
    clearTimeout(settling);
    model.off(changes, refresh);
    model.off("msg:custom", receive);
  };
}

export default { render };
