// Draws Plotly figures in the page's theme. An element with data-figure="ID" shows the json_script of that id.

const drawn = new Map();

function token(name) {
  const probe = document.body.appendChild(document.createElement("i"));
  probe.style.color = `var(--${name})`;
  const { color } = getComputedStyle(probe);
  probe.remove();
  return color;
}

function template() {
  const [text, line, surface, muted] = ["text", "line", "surface", "muted"].map(token);
  const axis = { gridcolor: line, linecolor: line, tickfont: { color: muted }, title: { standoff: 8 } };
  const font = { family: getComputedStyle(document.body).fontFamily, size: 12, color: text };
  const modebar = { bgcolor: "rgba(0,0,0,0)", color: muted, activecolor: text };
  return { layout: { font, modebar, paper_bgcolor: surface, plot_bgcolor: surface, xaxis: axis, yaxis: axis } };
}

const saveAs = (format) => ({
  name: `Download as ${format.toUpperCase()}`,
  icon: format === "svg" ? Plotly.Icons.disk : Plotly.Icons.camera,
  click: (chart) =>
    Plotly.downloadImage(chart, { format, filename: chart.id || "chart", scale: format === "png" ? 3 : 1 }),
});

// One object for every call: Plotly starts a chart afresh when its configuration changes.
const CONFIG = {
  responsive: true,
  displaylogo: false,
  showTips: false,
  showSendToCloud: false, // by default Plotly offers to upload the chart
  modeBarButtons: [["zoom2d", "pan2d", "resetScale2d"], [saveAs("svg"), saveAs("png")]],
};

/** Draw or redraw. Zoom, selection and hidden traces stay as they were. */
export function drawChart(element, figure) {
  drawn.set(element, figure);
  return Plotly.react(element, figure.data, { ...structuredClone(figure.layout), template: template() }, CONFIG);
}

function drawDeclared() {
  for (const element of document.querySelectorAll("[data-figure]")) {
    const source = document.getElementById(element.dataset.figure)?.textContent;
    if (source && source !== element.figureSource) drawChart(element, JSON.parse((element.figureSource = source)));
  }
}

drawDeclared();
document.addEventListener("htmx:afterSettle", drawDeclared);
document.addEventListener("themechange", () => {
  for (const [element, figure] of drawn) element.isConnected ? drawChart(element, figure) : drawn.delete(element);
});
