import { parentPort, workerData } from "node:worker_threads";
import { instance } from "@viz-js/viz";

void instance().then((graphviz) =>
  parentPort?.postMessage(graphviz.renderString(workerData, { format: "svg_inline" })),
);
