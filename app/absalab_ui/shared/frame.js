// What a page needs of the browser and Streamlit does not offer.
// Write no HTML tag in here, or st.html drops the whole script.
(() => {
  if (window.absalab) return;
  window.absalab = true;

  // One entry in the history for each thing that the user does. Streamlit adds one for every write
  // to the address, so Back would lead through states that were never on screen.
  let hasActed = false;
  for (const type of ["pointerdown", "keydown", "click"]) {
    addEventListener(type, () => (hasActed = true), true);
  }
  const push = history.pushState.bind(history);
  history.pushState = (state, title, address) => {
    // On a change of page, the new choices may come first, under the old path.
    const { pathname, search } = new URL(address, location);
    if (hasActed || (pathname !== location.pathname && search !== location.search)) push(state, title, address);
    else history.replaceState(state, title, address);
    hasActed = false;
  };

  // A downloaded figure gets the source that the page shows in a caption. See charts.py.
  addEventListener("click", (event) => {
    const plot = event.target.closest?.(".modebar-btn[data-title^=Download]")?.closest(".js-plotly-plot");
    if (!plot?.layout.meta?.source) return;
    event.stopPropagation();
    downloadWithSource(plot);
  }, true);

  async function downloadWithSource(plot) {
    const LINE = 16, LETTER = 6.5; // pixels, at the source's font size
    const { width, height, meta } = plot.layout;
    const drawn = await Plotly.toImage(plot, { format: "svg", width, height, imageDataOnly: true });
    const svg = new DOMParser().parseFromString(drawn, "image/svg+xml").documentElement;
    const lines = meta.source.match(new RegExp(`\\S.{0,${Math.floor(width / LETTER)}}(?=\\s|$)|\\S+`, "g"));
    lines.forEach((line, index) => {
      const text = svg.appendChild(document.createElementNS(svg.namespaceURI, "text"));
      text.textContent = line;
      text.setAttribute("transform", `translate(4, ${height + LINE * (index + 1)})`);
      text.setAttribute("style", "font: 12px sans-serif; fill: #777");
    });
    const taller = height + LINE * (lines.length + 0.5);
    svg.setAttribute("height", taller);
    svg.setAttribute("viewBox", `0 0 ${width} ${taller}`);
    const link = document.createElement("a");
    link.href = `data:image/svg+xml,${encodeURIComponent(new XMLSerializer().serializeToString(svg))}`;
    link.download = `${meta.file}.svg`;
    link.click();
  }

  // Scrolls no further than it must, once the page has been drawn. See in_view.py.
  const ENOUGH = 220; // pixels of a result
  window.bringIntoView = (name) => {
    const timer = setInterval(() => {
      if (!document.querySelector("[data-test-script-state=notRunning]")) return;
      clearInterval(timer);
      const result = document.getElementsByClassName(name)[0];
      if (!result) return;
      result.closest("[class*=st-key-beside-]")?.scrollTo(0, 0);
      const { top, height } = result.getBoundingClientRect();
      const header = document.querySelector("[data-testid=stHeader]").offsetHeight;
      const below = top + Math.min(height, ENOUGH) - innerHeight;
      const distance = top < header ? top - header : Math.max(below, 0);
      document.querySelector("[data-testid=stMain]").scrollBy({ top: distance, behavior: "smooth" });
    }, 100);
  };
})();
