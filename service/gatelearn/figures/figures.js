// Draws the markup that figure.py writes, in the colours and type of the page around it.
window.drawFigures = (() => {
  const CONFIG = {
    displaylogo: false,
    // Named one by one: Plotly's own bar has a button that sends the data to its cloud.
    modeBarButtons: [["toImage", "resetScale2d"]],
    showSendToCloud: false,
    showTips: false,
  };
  const FRAME_MILLISECONDS = 350;

  function themed(layout, element) {
    const { color, fontFamily, fontSize } = getComputedStyle(element);
    const axis = { gridcolor: "#8590a32b", zerolinecolor: "#8590a366", automargin: true };
    // On a touch screen, a drag must scroll the page.
    const fixedrange = matchMedia("(pointer: coarse)").matches;
    return {
      showlegend: false,
      ...layout,
      xaxis: { ...axis, fixedrange, ...layout.xaxis },
      yaxis: { ...axis, fixedrange, ticklabelstandoff: 6, ...layout.yaxis },
      font: { color, family: fontFamily, size: 0.85 * parseFloat(fontSize) },
      legend: { orientation: "h", x: 0, y: 1, yanchor: "bottom", itemsizing: "constant" },
      margin: { l: 10, r: 14, t: 10, b: 10 },
      modebar: { bgcolor: "transparent", color: "#8590a3", activecolor: color },
      paper_bgcolor: "transparent",
      plot_bgcolor: "transparent",
      width: element.clientWidth,
      height: element.clientHeight,
      uirevision: "kept", // a zoom outlasts new data
    };
  }

  function draw(element) {
    const { data, layout, frames } = element.figure;
    const plot = element.querySelector(".plot");
    const frame = frames[element.querySelector(".player input")?.value];
    if (frame) {
      element.querySelector("output").value = frame.name;
      element.querySelector("input").setAttribute("aria-valuetext", frame.name);
    }
    const traces = structuredClone(frame ? [...frame.data, ...data.slice(frame.data.length)] : data);
    const scale = parseFloat(getComputedStyle(plot).fontSize) / 16; // marks grow with the type
    for (const { marker, line } of traces) {
      if (marker?.size) marker.size *= scale;
      if (line?.width) line.width *= scale;
    }
    if (plot.clientWidth) Plotly.react(plot, traces, themed(layout, plot), CONFIG);
  }

  function attachPlayer(element) {
    const button = element.querySelector(".player button");
    const slider = element.querySelector(".player input");
    if (!slider) return;
    const wasAtEnd = !slider.max || slider.value === slider.max;
    slider.max = element.figure.frames.length - 1;
    if (wasAtEnd) slider.value = slider.max;
    const pause = () => {
      element.timer = clearInterval(element.timer);
      button.textContent = "Play";
    };
    const show = (frame) => {
      slider.value = frame;
      draw(element);
      if (slider.value === slider.max) pause();
    };
    slider.oninput = () => {
      pause();
      draw(element);
    };
    button.onclick = () => {
      if (element.timer) return pause();
      button.textContent = "Pause";
      element.timer = setInterval(() => show(slider.valueAsNumber + 1), FRAME_MILLISECONDS);
      if (slider.value === slider.max) show(0);
    };
  }

  return (root) => {
    for (const element of root.querySelectorAll("[data-figure]")) {
      if (element.drawn === element.dataset.figure) continue;
      const isNew = !element.drawn;
      element.drawn = element.dataset.figure;
      element.figure = JSON.parse(element.drawn);
      attachPlayer(element);
      if (isNew) {
        element.querySelector(".enlarge").onclick = () =>
          document.fullscreenElement ? document.exitFullscreen() : element.requestFullscreen?.();
        // An observer reports once at the start, which draws the figure.
        new ResizeObserver(() => draw(element)).observe(element.querySelector(".plot"));
        matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => draw(element));
      } else draw(element);
    }
  };
})();
