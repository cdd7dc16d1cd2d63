import * as vscode from "vscode";
import type { Location } from "vscode-languageclient";
import type { Server } from "./server";

type Kind = "ptx" | "sass";

interface RelatedLines {
  uri: string;
  lines: number[];
}

/** Opens the PTX and the SASS of a source beside it, and keeps the three on the same code. */
export class CompiledViews implements vscode.Disposable {
  private readonly mark = vscode.window.createTextEditorDecorationType({
    isWholeLine: true,
    backgroundColor: new vscode.ThemeColor("editor.findMatchHighlightBackground"),
    overviewRulerColor: new vscode.ThemeColor("editorOverviewRuler.findMatchForeground"),
  });
  private readonly subscriptions: vscode.Disposable[];
  /** The URIs of the views that were opened. */
  private readonly views = new Set<string>();
  private following = new vscode.CancellationTokenSource();

  constructor(private readonly server: Server) {
    const follow = (): Promise<void> => this.follow();
    this.subscriptions = [
      this.mark,
      vscode.commands.registerCommand("ptx.showPtx", () => this.show("ptx")),
      vscode.commands.registerCommand("ptx.showSass", () => this.show("sass")),
      vscode.window.onDidChangeTextEditorSelection(follow),
      vscode.window.onDidChangeActiveTextEditor(follow),
      vscode.window.onDidChangeVisibleTextEditors(follow),
      // A view is reloaded after each compile.
      vscode.workspace.onDidChangeTextDocument(({ document }) => this.isView(document) && follow()),
    ];
  }

  dispose(): void {
    this.following.cancel();
    vscode.Disposable.from(...this.subscriptions).dispose();
  }

  private isView(document: vscode.TextDocument): boolean {
    return this.views.has(document.uri.toString());
  }

  private async show(kind: Kind): Promise<void> {
    const editor = vscode.window.activeTextEditor;
    if (!editor) {
      return;
    }
    const { document, selection } = editor;
    try {
      // The server shows the progress, and the button that cancels.
      const { token } = new vscode.CancellationTokenSource();
      const found = await this.server.ask<Location>("ptx/compiled", document, selection.active, { kind }, token);
      if (!found) {
        return;
      }
      const uri = vscode.Uri.parse(found.uri);
      this.views.add(uri.toString());
      const start = new vscode.Position(found.range.start.line, 0);
      const view = await vscode.window.showTextDocument(uri, {
        viewColumn: this.columnFor(uri, editor),
        selection: new vscode.Range(start, start),
        preserveFocus: true,
        preview: false,
      });
      view.revealRange(view.selection, vscode.TextEditorRevealType.InCenter);
      await this.follow();
    } catch (error) {
      // In a notification, [text](command:...) from the compiler's output would be a link.
      const reason = (error instanceof Error ? error.message : String(error)).replaceAll("](", "] (");
      void vscode.window.showErrorMessage(`Cannot show the ${kind.toUpperCase()}: ${reason}`);
    }
  }

  /** Keeps to the column of a view of the same kind, and otherwise goes to the right of the other. */
  private columnFor(uri: vscode.Uri, source: vscode.TextEditor): vscode.ViewColumn {
    const shown = vscode.window.visibleTextEditors.filter(({ document }) => this.isView(document));
    const extension = uri.path.slice(uri.path.lastIndexOf("."));
    const alike = shown.find(({ document }) => document.uri.path.endsWith(extension));
    return alike?.viewColumn ?? Math.max(...[source, ...shown].map(({ viewColumn }) => viewColumn ?? 1)) + 1;
  }

  private async follow(): Promise<void> {
    this.following.cancel();
    this.following = new vscode.CancellationTokenSource();
    const { token } = this.following;
    const active = vscode.window.activeTextEditor;
    let related: RelatedLines[] | null = null;
    // The lines of an edited text no longer match what was compiled.
    if (active && !active.document.isDirty && vscode.window.visibleTextEditors.some((e) => this.isView(e.document))) {
      related = await this.server
        .ask<RelatedLines[]>("ptx/relatedLines", active.document, active.selection.active, {}, token)
        .catch(() => null); // A server that has stopped has said so already.
    }
    if (token.isCancellationRequested) {
      return;
    }
    for (const editor of vscode.window.visibleTextEditors) {
      const own = editor.document.uri.toString();
      const ranges = (related ?? [])
        .filter(({ uri }) => vscode.Uri.parse(uri).toString() === own)
        .flatMap(({ lines }) => lines.map((line) => new vscode.Range(line, 0, line, 0)));
      editor.setDecorations(this.mark, ranges);
      const inSight = ranges.some((range) => editor.visibleRanges.some((visible) => visible.contains(range)));
      if (editor !== active && ranges[0] && !inSight) {
        editor.revealRange(ranges[0], vscode.TextEditorRevealType.InCenter);
      }
    }
  }
}
