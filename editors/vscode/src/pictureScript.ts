// Runs inside a picture panel: zooms, explains what is pointed at, and reports the mark that the user picks.

/** Outlives the page, which is loaded afresh after each edit and whenever its tab comes back. */
interface View {
  name: string;
  scale: number;
  left: number;
  top: number;
}

const host = acquireVsCodeApi<View>();
const zoomStep = 1.25;

function enableJumps(svg: SVGSVGElement): void {
  for (const mark of svg.querySelectorAll<SVGElement>("[data-mark]")) {
    mark.tabIndex = 0;
    mark.setAttribute("role", "link");
    mark.addEventListener("click", () => host.postMessage(mark.dataset.mark));
    mark.addEventListener("keydown", (event) => {
      if (event.key === "Enter") {
        host.postMessage(mark.dataset.mark);
      }
    });
  }
}

/** Shows the title of what is pointed at, without the delay of a tooltip, and outlines its group. */
function enablePointing(svg: SVGSVGElement, status: HTMLElement): void {
  let outlined: Iterable<Element> = [];
  const point = ({ target }: Event): void => {
    const subject = (target as Element).closest<SVGElement>(":has(> title)");
    if (!subject) {
      return; // The gaps between cells would make the status flicker.
    }
    status.textContent = subject.querySelector("title")?.textContent ?? "";
    for (const element of outlined) {
      element.classList.remove("related");
    }
    const { group } = subject.dataset;
    outlined = group === undefined ? [] : svg.querySelectorAll(`[data-group="${CSS.escape(group)}"]`);
    for (const element of outlined) {
      element.classList.add("related");
    }
  };
  svg.addEventListener("pointerover", point);
  svg.addEventListener("focusin", point);
  status.hidden = !svg.querySelector("title");
}

function enableZoom(svg: SVGSVGElement, viewport: HTMLElement): void {
  const { width, height } = svg.viewBox.baseVal;
  const name = document.querySelector("h1")?.textContent ?? "";
  const earlier = host.getState();
  let scale = 1;
  const remember = (): void => {
    host.setState({ name, scale, left: viewport.scrollLeft, top: viewport.scrollTop });
  };
  const zoomTo = (next: number): void => {
    scale = next;
    svg.setAttribute("width", `${width * scale}`);
    svg.setAttribute("height", `${height * scale}`);
    remember();
  };
  const fitWidth = (): number => (0.96 * viewport.clientWidth) / width;
  const fitWhole = (): number => Math.min(fitWidth(), (0.98 * viewport.clientHeight) / height);

  document.getElementById("zoom-in")?.addEventListener("click", () => zoomTo(scale * zoomStep));
  document.getElementById("zoom-out")?.addEventListener("click", () => zoomTo(scale / zoomStep));
  document.getElementById("fit")?.addEventListener("click", () => zoomTo(fitWhole()));

  viewport.addEventListener("scroll", remember);

  if (earlier?.name === name) {
    zoomTo(earlier.scale);
    viewport.scrollTo(earlier.left, earlier.top);
  } else {
    // Start legible, even if that means scrolling, and a graph at its entry.
    zoomTo(Math.min(Math.max(fitWidth(), 0.9), 1.25));
    svg.querySelector(".node")?.scrollIntoView({ block: "nearest", inline: "center" });
  }
  svg.querySelector("[data-focus]")?.scrollIntoView({ block: "nearest", inline: "nearest" });
}

const viewport = document.querySelector("main");
const drawing = document.querySelector("svg");
const footer = document.querySelector("footer");
if (viewport && drawing && footer) {
  enablePointing(drawing, footer);
  enableJumps(drawing);
  enableZoom(drawing, viewport);
}
