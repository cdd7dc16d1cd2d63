import * as vscode from "vscode";
import type { Position } from "vscode-languageclient";
import { CompiledViews } from "./compiledViews";
import { graphPainter, serverPainter } from "./painters";
import { type Picture, PicturePanel } from "./picturePanel";
import { runKernel } from "./runKernel";
import { Server } from "./server";

let server: Server | undefined;

export async function activate(context: vscode.ExtensionContext): Promise<void> {
  const log = vscode.window.createOutputChannel("PTX", { log: true });
  const current = new Server(context, log);
  server = current;

  context.subscriptions.push(
    log,
    vscode.commands.registerCommand("ptx.restartServer", () => current.restart()),
    vscode.commands.registerCommand("ptx.showLog", () => log.show()),
    vscode.commands.registerCommand("ptx.runKernel", (uri: string, kernel: string, flags: string[]) =>
      runKernel(current.program(), vscode.Uri.parse(uri), kernel, flags),
    ),
    vscode.commands.registerCommand("ptx.openExample", (name: string) => openExample(context.extensionUri, name)),
    new CompiledViews(current),
    vscode.workspace.onDidGrantWorkspaceTrust(() => current.sendSettings()),
    vscode.workspace.onDidChangeConfiguration(async (change) => {
      if (change.affectsConfiguration("ptx.server.path")) {
        await current.restart();
      } else if (change.affectsConfiguration("ptx")) {
        await current.sendSettings();
      }
    }),
  );
  registerPictures(context, current);
  await current.restart();
}

function registerPictures({ extensionUri, subscriptions }: vscode.ExtensionContext, server: Server): void {
  const graph = new PicturePanel(extensionUri, graphPainter(server, extensionUri));
  const panels = new Map<string, PicturePanel<Picture>>();
  const panelOf = (kind: string, advice?: string): PicturePanel<Picture> => {
    let panel = panels.get(kind);
    if (!panel) {
      panel = new PicturePanel(extensionUri, serverPainter(server, kind, advice));
      panels.set(kind, panel);
      subscriptions.push(panel);
    }
    return panel;
  };
  const layout = panelOf("layout", "Put the cursor on a matrix instruction, a descriptor or a tensor copy.");
  const timeline = panelOf("timeline", "Put the cursor inside a kernel that has no errors, with ptx.dryRun on.");
  subscriptions.push(
    graph,
    vscode.commands.registerCommand("ptx.showControlFlowGraph", graph.show, graph),
    vscode.commands.registerCommand("ptx.showLayout", layout.show, layout),
    vscode.commands.registerCommand("ptx.showTimeline", timeline.show, timeline),
    vscode.commands.registerCommand("ptx.showPicture", (uri: string, position: Position, kind: string) => {
      // The hover with the link would cover the picture. Older versions of VS Code lack the command.
      vscode.commands.executeCommand("editor.action.hideHover").then(undefined, () => {});
      return panelOf(kind).show(uri, position);
    }),
  );
}

/** Opens a copy, which the walkthrough has the user break and mend. */
async function openExample(extensionUri: vscode.Uri, name: string): Promise<void> {
  const text = await vscode.workspace.fs.readFile(vscode.Uri.joinPath(extensionUri, "dist/examples", `${name}.ptx`));
  const copy = await vscode.workspace.openTextDocument({ language: "ptx", content: new TextDecoder().decode(text) });
  await vscode.window.showTextDocument(copy, vscode.ViewColumn.Beside);
}

export async function deactivate(): Promise<void> {
  await server?.stop();
}
