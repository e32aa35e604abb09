// Draws the figures that semres.plots.sliders describes. All their numbers come from Python.
(() => {
  const plotlyUrl = new URL("vendor/plotly.min.js", document.currentScript.src);

  function add(parent, tag, properties = {}) {
    return parent.appendChild(Object.assign(document.createElement(tag), properties));
  }

  function plotlyTrace({ x, y, colour, name, dash }) {
    return {
      x, y, name,
      mode: x.length === 1 ? "markers" : "lines",
      line: { color: colour, dash, width: 2 },
      marker: { color: colour, size: 11 },
      showlegend: name !== "",
    };
  }

  function plotlyLayout({ titles, x_range, y_range }) {
    const axis = (text, range) => ({ title: { text }, range, fixedrange: true, zeroline: false });
    return {
      xaxis: axis(titles[0], x_range),
      yaxis: axis(titles[1], y_range),
      height: 300,
      margin: { l: 55, r: 12, t: 30, b: 45 },
      legend: { orientation: "h", x: 0, y: 1, yanchor: "bottom", font: { size: 11 } },
    };
  }

  function mount(root) {
    const spec = JSON.parse(root.querySelector("script").textContent);
    root.querySelector("p").remove();
    const row = add(root, "div", { className: "panels", role: "img", ariaLabel: spec.description });
    const panels = spec.panels.map(() => add(row, "div"));
    const inputs = spec.controls.map(({ name, labels, start }) => {
      if (labels.length === 1) return null;
      const label = add(root, "label");
      add(label, "span", { textContent: name });
      const range = { type: "range", min: 0, max: labels.length - 1, value: start, oninput: draw };
      return { input: add(label, "input", range), shown: add(label, "output") };
    });
    const readout = add(root, "p", { className: "readout", ariaLive: "polite" });

    function draw() {
      let frame = 0;
      spec.controls.forEach(({ labels }, i) => {
        const position = inputs[i] ? Number(inputs[i].input.value) : 0;
        frame = frame * labels.length + position;
        if (inputs[i]) inputs[i].shown.value = inputs[i].input.ariaValueText = labels[position];
      });
      const [shown, text] = spec.frames[frame];
      readout.textContent = text;
      panels.forEach((panel, i) => {
        const traces = shown.map((t) => spec.traces[t]).filter((t) => t.panel === i);
        const options = { displayModeBar: false, responsive: true };
        Plotly.react(panel, traces.map(plotlyTrace), plotlyLayout(spec.panels[i]), options);
      });
    }
    draw();
  }

  document.addEventListener("DOMContentLoaded", () => {
    const roots = document.querySelectorAll("div.sliders");
    if (roots.length) add(document.head, "script", { src: plotlyUrl, onload: () => roots.forEach(mount) });
  });
})();
