import * as vscode from "vscode";
import { GraphView } from "./graphView";
import { Server } from "./server";

let server: Server | undefined;

export async function activate(context: vscode.ExtensionContext): Promise<void> {
  const log = vscode.window.createOutputChannel("PTX", { log: true });
  const current = new Server(context, log);
  const graphView = new GraphView(context.extensionUri, current);
  server = current;

  context.subscriptions.push(
    log,
    graphView,
    vscode.commands.registerCommand("ptx.restartServer", () => current.restart()),
    vscode.commands.registerCommand("ptx.showLog", () => log.show()),
    vscode.commands.registerCommand("ptx.showControlFlowGraph", graphView.show, graphView),
    vscode.workspace.onDidChangeConfiguration(async (change) => {
      if (change.affectsConfiguration("ptx.server.path")) {
        await current.restart();
      } else if (change.affectsConfiguration("ptx")) {
        await current.sendSettings();
      }
    }),
  );
  await current.restart();
}

export async function deactivate(): Promise<void> {
  await server?.stop();
}
