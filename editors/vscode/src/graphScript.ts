// Runs inside the graph panel: zooms, and reports the block that the user picks.

const host = acquireVsCodeApi();
const zoomStep = 1.25;

function enableJumps(svg: SVGSVGElement): void {
  for (const node of svg.querySelectorAll<SVGGElement>("g.node")) {
    // Graphviz puts the node's id in its title, which would otherwise show as a tooltip.
    const title = node.querySelector("title");
    const blockId = title?.textContent;
    title?.remove();
    node.tabIndex = 0;
    node.setAttribute("role", "link");
    node.addEventListener("click", () => host.postMessage(blockId));
    node.addEventListener("keydown", (event) => {
      if (event.key === "Enter") {
        host.postMessage(blockId);
      }
    });
  }
}

function enableZoom(svg: SVGSVGElement, viewport: HTMLElement): void {
  const { width, height } = svg.viewBox.baseVal;
  let scale = 1;
  const zoomTo = (next: number): void => {
    scale = next;
    svg.setAttribute("width", `${width * scale}`);
    svg.setAttribute("height", `${height * scale}`);
  };
  const fitWidth = (): number => (0.96 * viewport.clientWidth) / width;
  const fitWhole = (): number => Math.min(fitWidth(), (0.98 * viewport.clientHeight) / height);

  document.getElementById("zoom-in")?.addEventListener("click", () => zoomTo(scale * zoomStep));
  document.getElementById("zoom-out")?.addEventListener("click", () => zoomTo(scale / zoomStep));
  document.getElementById("fit")?.addEventListener("click", () => zoomTo(fitWhole()));

  // Start legible, even if that means scrolling.
  zoomTo(Math.min(Math.max(fitWidth(), 0.9), 1.25));
  svg.querySelector("g.node")?.scrollIntoView({ block: "nearest", inline: "center" });
}

const viewport = document.querySelector("main");
const drawing = document.querySelector("svg");
if (viewport && drawing) {
  enableJumps(drawing);
  enableZoom(drawing, viewport);
}
