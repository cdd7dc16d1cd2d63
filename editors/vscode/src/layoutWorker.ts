import { parentPort, workerData } from "node:worker_threads";
import { instance } from "@viz-js/viz";

void instance().then((graphviz) => {
  const svg = graphviz.renderString(workerData, { format: "svg_inline" });
  // Graphviz puts ids in titles, which would show as tooltips. Those of nodes become marks.
  parentPort?.postMessage(
    svg.replace(/(class="node")>\s*<title>(\w+)<\/title>/g, '$1 data-mark="$2">').replace(/<title>.*?<\/title>/g, ""),
  );
});
