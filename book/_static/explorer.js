// The home page's figure: a kernel on a circle of 360 hues, and its exact scores.
// semres_book.publishing.explorer gives it the presets and the bound.
(() => {
  const FARTHEST = 180;
  const DEGREES = Array.from({ length: FARTHEST + 1 }, (_, degrees) => degrees);
  const MASSES = DEGREES.map((degrees) => (degrees % FARTHEST ? 2 : 1) / 360);
  const HANDLE_GAP = 15;
  const ITEMS = [2, 3, 4, 6, 8, 12, 16, 32];
  const WIDTHS = Array.from({ length: 51 }, (_, i) => 2 ** (i / 10 - 3));
  const clamp = (value, low, high) => Math.min(high, Math.max(low, value));

  // [p_S, p_I] for shells of items, listed from the probe outwards. Luce's denominator is written as
  // 1/Σg = ∫ exp(-tΣg) dt, as in the chapter on any kernel, and integrated in steps of log t.
  function scores(similarity, masses, n) {
    const step = 0.7;
    const last = Math.log(20 / Math.min(...similarity.filter((g) => g > 0)));
    const unseen = masses.reduce((sum, mass, i) => sum + (similarity[i] ? 0 : mass), 0);
    let generalization = unseen ** n / n; // if all similarities are 0, the model guesses
    let identification = 0;
    for (let logT = -16; logT < last; logT += step) {
      const t = Math.exp(logT);
      let beyond = 0;
      let allBeyond = 0;
      for (let i = similarity.length - 1; i >= 0; i--) {
        beyond += masses[i] * Math.exp(-t * similarity[i]);
        const allFromHere = beyond ** n;
        generalization += step * t * similarity[i] * (allFromHere - allBeyond);
        allBeyond = allFromHere;
      }
      identification += step * t * Math.exp(-t) * beyond ** (n - 1);
    }
    return [generalization, identification];
  }

  function stretched(shape, width) {
    return DEGREES.map((degrees) => {
      const at = Math.min(degrees / width, FARTHEST);
      const below = Math.floor(at);
      const rise = shape[Math.ceil(at)] - shape[below];
      return shape[below] + (Math.abs(rise) > 0.5 ? 0 : (at - below) * rise); // a step stays a step
    });
  }

  // The shape with one handle moved, and straight lines from it to its neighbours.
  function bent(shape, handle, height) {
    return shape.map((value, degrees) => {
      const away = Math.abs(degrees - handle) / HANDLE_GAP;
      if (away >= 1) return value;
      return (1 - away) * height + away * shape[handle + Math.sign(degrees - handle) * HANDLE_GAP];
    });
  }

  // Both plots are 340 by 240, and their data fill this box.
  const BOX = { left: 46, top: 10, width: 280, height: 190 };
  const across = (value, [low, high]) => BOX.left + (BOX.width * (value - low)) / (high - low);
  const up = (value, [low, high]) => BOX.top + (BOX.height * (high - value)) / (high - low);

  function axes(xRange, xTicks, xTitle, yRange, yTicks, yTitle) {
    const foot = BOX.top + BOX.height;
    return `<path class="axis" d="M${BOX.left} ${BOX.top}V${foot}h${BOX.width}"/>
      ${xTicks.map((x) => `<text x="${across(x, xRange)}" y="${foot + 18}">${x}</text>`).join("")}
      ${yTicks.map((y) => `<text x="${BOX.left - 15}" y="${up(y, yRange) + 4}">${y}</text>`).join("")}
      <text x="${BOX.left + BOX.width / 2}" y="${foot + 35}">${xTitle}</text>
      <text transform="translate(11 ${BOX.top + BOX.height / 2}) rotate(-90)">${yTitle}</text>`;
  }

  // A line whose points stay in the data's units.
  function line(className, points, xRange, yRange) {
    const [x, y] = [across(0, xRange), up(0, yRange)];
    const matrix = `${across(1, xRange) - x} 0 0 ${up(1, yRange) - y} ${x} ${y}`;
    return `<polyline class="${className}" transform="matrix(${matrix})" points="${points.join(" ")}"/>`;
  }

  function plane(point, path, theorem, bound, n) {
    const lowest = Math.floor(10 * Math.min(1 / n, ...point, ...path.flat()) + 0.01);
    const range = [lowest / 10, 1];
    const ticks = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10].filter((i) => i >= lowest && (lowest > 3 || i % 2 === 0)).map((i) => i / 10);
    const edge = bound[0].map((p, i) => [p, bound[1][i]]);
    const region = [[range[0], range[0]], [range[0], edge[0][1]], ...edge, [edge.at(-1)[0], range[0]]];
    const symbol = (letter) => `<tspan font-style="italic">p<tspan dy="3" font-size="9">${letter}</tspan></tspan>`;
    return `${n === 2 ? line("region", region, range, range) : ""}
      ${axes(range, ticks, `generalization ${symbol("S")}`, range, ticks, `identification ${symbol("I")}`)}
      ${line("theorem", theorem, range, range)}${line("path", path, range, range)}
      <circle class="point" r="6" cx="${across(point[0], range)}" cy="${up(point[1], range)}"/>`;
  }

  function layout(spec) {
    // Without autocomplete="off", Back would restore the sliders but not the kernel.
    const slider = (name, label, choices) =>
      `<label><span>${label}</span><input type="range" name="${name}" max="${choices.length - 1}" autocomplete="off"><output></output></label>`;
    const handles = DEGREES.filter((degrees) => degrees && degrees % HANDLE_GAP === 0).map(
      (degrees) => `<g class="handle" data-degrees="${degrees}"
        tabindex="0" role="slider" aria-orientation="vertical" aria-valuemin="0" aria-valuemax="1"
        aria-label="similarity at ${degrees} degrees"><circle class="reach" r="14"/><circle r="6"/></g>`,
    );
    return `<div class="presets">${spec.presets.map(({ name }) => `<button>${name}</button>`).join("")}</div>
      <div class="plots">
        <svg class="kernel" viewBox="0 0 340 240" role="group" aria-label="The kernel">
          ${axes([0, FARTHEST], [0, 45, 90, 135, 180], "true distance between two hues, in degrees", [0, 1], [0, 0.5, 1], "similarity")}
          <g class="drawn"></g>
          <rect class="field" x="${BOX.left}" y="${BOX.top}" width="${BOX.width}" height="${BOX.height}"/>${handles.join("")}
        </svg>
        <div>
          <svg class="plane" viewBox="0 0 340 240" role="img" aria-label="Identification against generalization"></svg>
          <p class="key"></p>
        </div>
      </div>
      <div class="controls">
        ${slider("width", "width", WIDTHS)}${slider("floor", "noise floor", spec.floors)}${slider("n", "items <i>n</i>", ITEMS)}
      </div>
      <p class="scores" aria-live="polite"></p><p class="about"></p>`;
  }

  function mount(root) {
    const spec = JSON.parse(root.querySelector("script").textContent);
    root.insertAdjacentHTML("beforeend", layout(spec));
    const part = (selector) => root.querySelector(selector);
    const [width, floor, items] = root.querySelectorAll("input");
    const buttons = root.querySelectorAll(".presets button");
    const handles = root.querySelectorAll(".handle");
    const noise = () => spec.floors[floor.value];
    let shape; // before it is stretched, and raised to the floor

    function draw() {
      const n = ITEMS[items.value];
      const kernelAt = (factor) => stretched(shape, factor).map((value) => noise() + (1 - noise()) * value);
      const kernel = kernelAt(WIDTHS[width.value]);
      const point = scores(kernel, MASSES, n);
      const path = WIDTHS.map((factor) => scores(kernelAt(factor), MASSES, n));
      const theorem = DEGREES.map((i) => (i / FARTHEST) ** 2).map((b) => scores([1, 0], [b, 1 - b], n));

      part(".drawn").innerHTML = line("curve", kernel.map((g, degrees) => [degrees, g]), [0, FARTHEST], [0, 1]);
      for (const handle of handles) {
        const { degrees } = handle.dataset;
        handle.setAttribute("transform", `translate(${across(degrees, [0, FARTHEST])} ${up(kernel[degrees], [0, 1])})`);
        handle.setAttribute("aria-valuenow", kernel[degrees].toFixed(2));
      }
      part(".plane").innerHTML = plane(point, path, theorem, spec.bounds[floor.value], n);
      part(".scores").innerHTML = `<span>Generalization <b>${point[0].toFixed(3)}</b>: how often it picks which of ${n} hues is nearest to a new one</span>
        <span>Identification <b>${point[1].toFixed(3)}</b>: how often it picks out one of them, shown again</span>`;
      const allowed = noise() ? "all that this floor allows" : "a floor of 0 allows everything";
      part(".key").innerHTML = `<span class="point">this kernel</span> <span class="path">at other widths</span>
        <span class="theorem">Theorem ${n === 2 ? 1 : 3}: step kernels with no floor</span>
        ${n === 2 ? `<span class="region">the bound: ${allowed}</span>` : "<span>The bound is drawn for two items.</span>"}`;
      for (const [input, shown] of [[width, `×${WIDTHS[width.value].toFixed(2)}`], [floor, noise()], [items, n]]) {
        input.nextElementSibling.value = input.ariaValueText = shown;
      }
    }

    function choose(index) {
      const preset = spec.presets[index];
      shape = preset.shape;
      width.value = WIDTHS.indexOf(1);
      floor.value = spec.floors.indexOf(preset.floor);
      buttons.forEach((button, i) => (button.ariaPressed = i === index));
      part(".about").innerHTML = `${preset.about} <a href="notebooks/${preset.chapter}.html">Read its chapter.</a>`;
      draw();
    }

    function redrawAsTheReaders() {
      buttons.forEach((button) => (button.ariaPressed = false));
      part(".about").textContent = "This kernel is your own.";
      draw();
    }

    function move(degrees, height) {
      shape = bent(stretched(shape, WIDTHS[width.value]), degrees, clamp(height, 0, 1));
      width.value = WIDTHS.indexOf(1);
    }

    // A drag moves every handle that it passes, so one sweep draws a whole kernel.
    function sweep(from, to) {
      const nearest = ({ degrees }) => clamp(Math.round(degrees / HANDLE_GAP) * HANDLE_GAP, HANDLE_GAP, FARTHEST);
      const [first, last] = [nearest(from), nearest(to)];
      for (let at = Math.min(first, last); at <= Math.max(first, last); at += HANDLE_GAP) {
        const along = at === last ? 1 : clamp((at - from.degrees) / (to.degrees - from.degrees), 0, 1);
        const similarity = from.similarity + along * (to.similarity - from.similarity);
        move(at, (similarity - noise()) / (1 - noise()));
      }
      redrawAsTheReaders();
    }

    const plot = part(".kernel");
    function pointedAt({ clientX, clientY }) {
      const { x, y } = new DOMPoint(clientX, clientY).matrixTransform(plot.getScreenCTM().inverse());
      return { degrees: (FARTHEST * (x - BOX.left)) / BOX.width, similarity: 1 - (y - BOX.top) / BOX.height };
    }

    // A mouse may start anywhere between the axes. A finger must start on a handle, or else it scrolls.
    plot.onpointerdown = (down) => {
      if (down.button || !down.target.closest(down.pointerType === "mouse" ? ".handle, .field" : ".handle")) return;
      let last = down;
      plot.setPointerCapture(down.pointerId);
      plot.onpointermove = (event) => {
        const isStillAClick = last === down && Math.hypot(event.x - down.x, event.y - down.y) < 4;
        if (isStillAClick || event.pointerId !== down.pointerId) return;
        sweep(pointedAt(last), pointedAt(event));
        last = event;
      };
    };
    plot.onpointerup = plot.onpointercancel = () => (plot.onpointermove = null);
    for (const handle of handles) {
      handle.addEventListener("touchstart", (event) => event.preventDefault(), { passive: false }); // no scrolling
      handle.onkeydown = (event) => {
        const change = { ArrowUp: 0.05, ArrowRight: 0.05, ArrowDown: -0.05, ArrowLeft: -0.05, Home: -1, End: 1 }[event.key];
        if (!change) return;
        event.preventDefault();
        const degrees = Number(handle.dataset.degrees);
        move(degrees, stretched(shape, WIDTHS[width.value])[degrees] + change);
        redrawAsTheReaders();
      };
    }
    buttons.forEach((button, index) => (button.onclick = () => choose(index)));
    width.oninput = floor.oninput = redrawAsTheReaders;
    items.oninput = draw;
    items.value = 0;
    choose(0);
  }

  document.addEventListener("DOMContentLoaded", () => document.querySelectorAll(".explorer").forEach(mount));
})();
