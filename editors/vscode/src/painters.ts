import * as vscode from "vscode";
import { layOut } from "./layout";
import type { Painter, Picture } from "./picturePanel";
import type { Server } from "./server";

interface ControlFlowGraph {
  name: string;
  /** The name, demangled. */
  title: string;
  dot: string;
  /** Each id is that of a node in the DOT text. */
  blocks: Picture["marks"];
}

export function graphPainter(server: Server, extensionUri: vscode.Uri): Painter<Picture & ControlFlowGraph> {
  const worker = vscode.Uri.joinPath(extensionUri, "dist/layoutWorker.js").fsPath;
  return {
    advice: "Put the cursor inside a kernel or function to see its graph.",
    async paint(document, position, earlier, token) {
      const graph = await server.ask<ControlFlowGraph>(
        "ptx/controlFlowGraph",
        document,
        position,
        { name: earlier?.name ?? "" },
        token,
      );
      const svg = graph && (graph.dot === earlier?.dot ? earlier.svg : await layOut(worker, graph.dot, token));
      return graph && svg ? { ...graph, title: `Graph: ${graph.title}`, svg, marks: graph.blocks } : null;
    },
  };
}

/** For the pictures that come whole from the server. */
export function serverPainter(
  server: Server,
  kind: string,
  advice = "There is nothing to draw here.",
): Painter<Picture> {
  return {
    advice,
    paint: (document, position, _, token) =>
      server.ask<Picture>("ptx/picture", document, position, { picture: kind }, token),
  };
}
