// Draws the numbers that the server sends. The only arithmetic here is from a number to its place on the screen.
const COLOURS = ["#1459b8", "#d9730d", "#1c7c4c", "#8e44ad", "#0e9aa7", "#a0522d"];
const GRID = "#dde1e7", KEPT = "#8a8f98", GOAL = "#c8321e";
const WIDTH = 420, HEIGHT = 230, LEFT = 42, BOTTOM = 22;

function shape(parent, tag, attributes, text) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [key, value] of Object.entries(attributes)) node.setAttribute(key, value);
  if (text !== undefined) node.textContent = text;
  return parent.appendChild(node);
}

function curve(parent, xs, ys, stroke, width, more = {}) {
  const steps = xs.map((x, k) => (ys[k] === null || x === null ? "" : `${k && ys[k - 1] !== null && xs[k - 1] !== null ? "L" : "M"}${x} ${ys[k]}`));
  shape(parent, "path", { d: steps.join("") + "h0", fill: "none", stroke, "stroke-width": width, "stroke-linecap": "round", ...more });
}

function ticks(a, b) {
  const [low, high] = a < b ? [a, b] : [b, a], decade = 10 ** Math.floor(Math.log10((high - low) / 5));
  const step = [1, 2, 5, 10].map((n) => n * decade).find((size) => (high - low) / size < 7), found = [];
  for (let k = Math.ceil(low / step); k * step <= high; k++) found.push(+(k * step).toPrecision(10));
  return found;
}

// `isShown` says whether the state with this index is drawn.
function drawPanel(panel, isShown) {
  const box = document.createElement("div"), heading = box.appendChild(document.createElement("p"));
  const figure = document.createElement("b");
  figure.className = panel.met ? "met" : "missed";
  figure.textContent = `${panel.figure}, ${figure.className}`;
  heading.append(`${panel.title}: `, figure);
  const svg = shape(box, "svg", { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": panel.title, "font-size": 14, fill: "#5b6472" });
  const [first, last] = [panel.f[0], panel.f.at(-1)], [bottom, top] = panel.range, floor = HEIGHT - BOTTOM;
  const x = (f) => LEFT + ((f - first) / (last - first || 1)) * (WIDTH - LEFT);
  const y = (value) => (value === null ? null : Math.max(-1e4, Math.min(1e4, floor - ((value - bottom) / (top - bottom)) * (floor - 8))));
  for (const [low, high] of panel.bands) shape(svg, "rect", { x: x(low), width: x(high) - x(low) || 1, y: 0, height: floor, fill: "#fdf0cf" });
  for (const value of ticks(bottom, top)) {
    curve(svg, [LEFT, WIDTH], [y(value), y(value)], GRID, 1);
    shape(svg, "text", { x: LEFT - 5, y: y(value) + 4, "text-anchor": "end" }, value);
  }
  for (const f of ticks(first, last).filter((f) => x(f) < WIDTH - 50)) shape(svg, "text", { x: x(f), y: HEIGHT - 6, "text-anchor": "middle" }, f);
  shape(svg, "text", { x: WIDTH, y: HEIGHT - 6, "text-anchor": "end" }, panel.unit);
  const inside = shape(svg, "svg", { width: WIDTH, height: floor }), xs = panel.f.map(x);
  panel.spread.forEach((edges, k) => isShown(k) && edges.forEach((edge) => curve(inside, xs, edge.map(y), COLOURS[k % 6], 1, { opacity: 0.5 })));
  panel.kept.forEach((values, k) => isShown(k) && curve(inside, xs, values.map(y), KEPT, 1.5, { "stroke-dasharray": "5 4" }));
  if (panel.limit !== null) for (const band of panel.bands) curve(inside, band.map(x), [y(panel.limit), y(panel.limit)], GOAL, 2.5);
  panel.curves.forEach((values, k) => isShown(k) && curve(inside, xs, values.map(y), COLOURS[k % 6], 2));
  return box;
}

function drawSmith(svg, smith, isShown) {
  svg.replaceChildren();
  const grid = shape(svg, "g", { fill: "none", stroke: GRID });
  for (const r of [0.2, 0.5, 1, 2, 5]) {
    shape(grid, "circle", { cx: r / (1 + r), r: 1 / (1 + r) });
    const [rimX, rimY] = [(r * r - 1) / (r * r + 1), (2 * r) / (r * r + 1)];
    shape(grid, "path", { d: `M1 0A${1 / r} ${1 / r} 0 0 1 ${rimX} ${-rimY}M1 0A${1 / r} ${1 / r} 0 0 0 ${rimX} ${rimY}M-1 0H1` });
  }
  shape(grid, "circle", { r: 1, stroke: KEPT });
  for (const r of smith.circles) shape(grid, "circle", { r, stroke: GOAL });
  const locus = ([xs, ys], ...style) => curve(svg, xs, ys.map((value) => (value === null ? null : -value)), ...style);
  smith.arcs.forEach(({ name, points }, k) => {
    const colour = COLOURS[1 + (k % 5)], [xs, ys] = points;
    locus(points, colour, 1.5);
    if (name !== "spare pad") shape(svg, "text", { x: xs.at(-1) + 0.02, y: -ys.at(-1) - 0.02, "font-size": 0.07, fill: colour }, name);
  });
  smith.kept.forEach((points, k) => isShown(k) && locus(points, KEPT, 3));
  smith.curves.forEach((points, k) => isShown(k) && locus(points, COLOURS[k % 6], 3.5));
}
