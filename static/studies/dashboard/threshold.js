// The threshold picker. It keeps the chosen value, not the slider's position, as ratings change the steps.

const slider = document.getElementById("threshold");
let steps = [];
let chosen;

function show() {
  const { at, cells } = steps[slider.value];
  slider.ariaValueText = cells[0][0];
  document.querySelectorAll(".picker .stat").forEach((stat, index) => {
    stat.querySelectorAll("dd").forEach((line, part) => (line.textContent = cells[index][part]));
  });
  const line = { type: "line", x0: at, x1: at, yref: "paper", y0: 0, y1: 1, line: { color: "#8c8c8c", dash: "dot" } };
  const chart = document.getElementById("thresholds-chart");
  if (chart.data) Plotly.relayout(chart, { shapes: [line] });
}

function load() {
  steps = JSON.parse(document.querySelector("#body-thresholds script:not([id])")?.textContent ?? "[]");
  if (!steps.length) return;
  chosen ??= steps[Math.floor(steps.length * 0.75)].at;
  const distances = steps.map(({ at }) => Math.abs(at - chosen));
  slider.max = steps.length - 1;
  slider.value = distances.indexOf(Math.min(...distances));
  show();
}

if (slider) {
  slider.addEventListener("input", () => {
    chosen = steps[slider.value].at;
    show();
  });
  document.addEventListener("htmx:afterSettle", load);
  document.addEventListener("themechange", load);
  load();
}
