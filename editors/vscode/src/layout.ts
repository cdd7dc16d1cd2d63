import { Worker } from "node:worker_threads";
import type { CancellationToken } from "vscode";

/**
 * Turns DOT into SVG, or into undefined when cancelled. Graphviz can take minutes on a large
 * graph and cannot be interrupted, so it gets a thread of its own that can be ended.
 */
export function layOut(workerPath: string, dot: string, token: CancellationToken): Promise<string | undefined> {
  return new Promise((resolve, reject) => {
    const worker = new Worker(workerPath, { workerData: dot });
    token.onCancellationRequested(() => worker.terminate());
    worker.once("message", resolve);
    worker.once("error", (error: Error) => reject(new Error(`Cannot lay out the graph: ${error.message}`)));
    worker.once("exit", () => resolve(undefined));
  });
}
