import * as vscode from "vscode";
import { type Position, type Range, RequestType, type TextDocumentPositionParams } from "vscode-languageclient/node";
import { graphPage } from "./graphPage";
import { layOut } from "./layout";
import type { Server } from "./server";

interface ControlFlowGraph {
  name: string;
  dot: string;
  /** Each id is that of a node in the DOT text. */
  blocks: { id: string; range: Range }[];
}

const graphRequest = new RequestType<TextDocumentPositionParams, ControlFlowGraph | null, void>("ptx/controlFlowGraph");

interface Drawing {
  graph: ControlFlowGraph;
  document: vscode.TextDocument;
  /** The document's version when it was drawn: the blocks' ranges hold for no other. */
  version: number;
}

/** The one panel that shows a function's control-flow graph. */
export class GraphView implements vscode.Disposable {
  private panel: vscode.WebviewPanel | undefined;
  private drawing: Drawing | undefined;

  constructor(
    private readonly extensionUri: vscode.Uri,
    private readonly server: Server,
  ) {}

  /** A code lens passes both arguments; otherwise the cursor picks the function. */
  async show(uri?: string | vscode.Uri, position?: Position): Promise<void> {
    const editor = vscode.window.activeTextEditor;
    if (typeof uri === "string" && position) {
      await this.draw(await vscode.workspace.openTextDocument(vscode.Uri.parse(uri)), position);
    } else if (editor) {
      await this.draw(editor.document, editor.selection.active);
    }
  }

  dispose(): void {
    this.panel?.dispose();
  }

  private async draw(document: vscode.TextDocument, { line, character }: Position): Promise<void> {
    const client = await this.server.running();
    const version = document.version;
    const graph = await client.sendRequest(graphRequest, {
      textDocument: client.code2ProtocolConverter.asTextDocumentIdentifier(document),
      position: { line, character },
    });
    if (!graph) {
      void vscode.window.showInformationMessage("Put the cursor inside a kernel or function to see its graph.");
      return;
    }
    const svg = await this.layOutWithProgress(graph);
    if (svg === undefined) {
      return;
    }
    this.drawing = { graph, document, version };
    this.panel ??= this.createPanel();
    const webview = this.panel.webview;
    const asset = (path: string): string =>
      webview.asWebviewUri(vscode.Uri.joinPath(this.extensionUri, path)).toString();
    this.panel.title = `Graph: ${graph.name.length > 40 ? `${graph.name.slice(0, 40)}…` : graph.name}`;
    webview.html = graphPage({
      name: graph.name,
      svg,
      assetSource: webview.cspSource,
      script: asset("dist/graphScript.js"),
      stylesheet: asset("media/graph.css"),
    });
    this.panel.reveal(undefined, true);
  }

  private layOutWithProgress(graph: ControlFlowGraph): Thenable<string | undefined> {
    const worker = vscode.Uri.joinPath(this.extensionUri, "dist/layoutWorker.js").fsPath;
    const title = `Laying out ${graph.blocks.length} blocks`;
    return vscode.window.withProgress(
      { title, location: vscode.ProgressLocation.Notification, cancellable: true },
      (_, token) => layOut(worker, graph.dot, token),
    );
  }

  private createPanel(): vscode.WebviewPanel {
    const panel = vscode.window.createWebviewPanel(
      "ptx.controlFlowGraph",
      "Graph",
      { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true },
      {
        enableScripts: true,
        enableFindWidget: true,
        localResourceRoots: ["dist", "media"].map((folder) => vscode.Uri.joinPath(this.extensionUri, folder)),
      },
    );
    panel.webview.onDidReceiveMessage((blockId: unknown) => this.jumpTo(blockId));
    panel.onDidDispose(() => {
      this.panel = undefined;
      this.drawing = undefined;
    });
    return panel;
  }

  private async jumpTo(blockId: unknown): Promise<void> {
    const block = this.drawing?.graph.blocks.find(({ id }) => id === blockId);
    if (!this.drawing || !block) {
      return;
    }
    const { document, version } = this.drawing;
    if (document.version !== version) {
      void vscode.window.showInformationMessage(
        "The file has changed since this graph was drawn. Show the graph again.",
      );
      return;
    }
    const { start, end } = block.range;
    const visible = vscode.window.visibleTextEditors.find((editor) => editor.document === document);
    await vscode.window.showTextDocument(document.uri, {
      viewColumn: visible?.viewColumn ?? vscode.ViewColumn.One,
      selection: new vscode.Range(start.line, start.character, end.line, end.character),
    });
  }
}
