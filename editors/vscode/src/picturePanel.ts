import * as vscode from "vscode";
import type { Position, Range } from "vscode-languageclient";
import { picturePage } from "./picturePage";
import { moved, type Span } from "./spans";

export interface Picture {
  title: string;
  svg: string;
  /** Each id is the data-mark of an element, a click on which selects the range. */
  marks: { id: string; range: Range }[];
}

/** One kind of picture. */
export interface Painter<P extends Picture> {
  /** What to tell the user where there is no picture. */
  advice: string;
  /** After an edit, earlier is the picture that is on show. */
  paint(
    document: vscode.TextDocument,
    position: vscode.Position,
    earlier: P | undefined,
    token: vscode.CancellationToken,
  ): Promise<P | null>;
}

/** What a panel shows. Its spans move with each edit, so they hold while the picture is out of date. */
interface Showing<P> {
  picture: P;
  document: vscode.TextDocument;
  /** Where the picture was asked for. */
  anchor: Span;
  marks: Map<string, Span>;
}

const typingPauseMs = 400;

/** Shows the pictures of one painter beside the text, and keeps them up to date. */
export class PicturePanel<P extends Picture> implements vscode.Disposable {
  private panel: vscode.WebviewPanel | undefined;
  private showing: Showing<P> | undefined;
  private work = new vscode.CancellationTokenSource();
  private pause: NodeJS.Timeout | undefined;
  private readonly edits = vscode.workspace.onDidChangeTextDocument(this.follow, this);

  constructor(
    private readonly extensionUri: vscode.Uri,
    private readonly painter: Painter<P>,
  ) {}

  /** A link or a code lens passes both arguments; otherwise the cursor says where. */
  async show(uri?: string | vscode.Uri, position?: Position): Promise<void> {
    const editor = vscode.window.activeTextEditor;
    const linked = typeof uri === "string" && position;
    const document = linked ? await vscode.workspace.openTextDocument(vscode.Uri.parse(uri)) : editor?.document;
    const at = linked ? position : editor?.selection.active;
    if (!document || !at) {
      return;
    }
    const work = this.restartWork();
    const drawn = this.draw(document, toPosition(at), undefined, work.token);
    const offerToCancel = setTimeout(() => {
      void vscode.window.withProgress(
        { title: "Drawing", location: vscode.ProgressLocation.Notification, cancellable: true },
        (_, token) => {
          token.onCancellationRequested(() => work.cancel());
          return drawn.catch(() => {});
        },
      );
    }, typingPauseMs);
    if (await drawn.finally(() => clearTimeout(offerToCancel))) {
      this.panel?.reveal(undefined, true);
    } else if (!work.token.isCancellationRequested) {
      void vscode.window.showInformationMessage(this.painter.advice);
    }
  }

  dispose(): void {
    this.edits.dispose();
    this.panel?.dispose();
  }

  private follow({ document, contentChanges }: vscode.TextDocumentChangeEvent): void {
    const showing = this.showing;
    // A document that was closed and opened again is another object.
    if (showing?.document.uri.toString() !== document.uri.toString() || contentChanges.length === 0) {
      return;
    }
    showing.document = document;
    showing.anchor = contentChanges.reduce(moved, showing.anchor);
    for (const [id, span] of showing.marks) {
      showing.marks.set(id, contentChanges.reduce(moved, span));
    }
    const { token } = this.restartWork();
    this.pause = setTimeout(() => {
      // While its subject or the server is gone, the last picture stays.
      this.draw(document, document.positionAt(showing.anchor.start), showing.picture, token).catch(() => {});
    }, typingPauseMs);
  }

  private restartWork(): vscode.CancellationTokenSource {
    clearTimeout(this.pause);
    this.work.cancel();
    this.work = new vscode.CancellationTokenSource();
    return this.work;
  }

  /** Resolves to whether it drew anything. */
  private async draw(
    document: vscode.TextDocument,
    position: vscode.Position,
    earlier: P | undefined,
    token: vscode.CancellationToken,
  ): Promise<boolean> {
    const version = document.version;
    const picture = await this.painter.paint(document, position, earlier, token);
    if (!picture || token.isCancellationRequested) {
      return false;
    }
    if (document.version !== version) {
      return this.draw(document, position, picture, token);
    }
    const spanOf = ({ start, end }: Range): Span => ({
      start: document.offsetAt(toPosition(start)),
      end: document.offsetAt(toPosition(end)),
    });
    const marks = new Map(picture.marks.map(({ id, range }) => [id, spanOf(range)]));
    this.showing = { picture, document, anchor: spanOf({ start: position, end: position }), marks };
    this.load(picture);
    return true;
  }

  /** VS Code keeps the page if its HTML is the same. */
  private load({ title, svg }: Picture): void {
    this.panel ??= this.createPanel();
    const webview = this.panel.webview;
    const asset = (path: string): string =>
      webview.asWebviewUri(vscode.Uri.joinPath(this.extensionUri, path)).toString();
    this.panel.title = title.length > 48 ? `${title.slice(0, 48)}…` : title;
    webview.html = picturePage({
      name: title,
      svg,
      assetSource: webview.cspSource,
      script: asset("dist/pictureScript.js"),
      stylesheet: asset("media/picture.css"),
    });
  }

  private createPanel(): vscode.WebviewPanel {
    const panel = vscode.window.createWebviewPanel(
      "ptx.picture",
      "",
      { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true },
      {
        enableScripts: true,
        enableForms: false,
        localResourceRoots: ["dist", "media"].map((folder) => vscode.Uri.joinPath(this.extensionUri, folder)),
      },
    );
    panel.webview.onDidReceiveMessage((id: unknown) => this.jumpTo(id));
    panel.onDidDispose(() => {
      this.restartWork();
      this.panel = undefined;
      this.showing = undefined;
    });
    return panel;
  }

  private async jumpTo(id: unknown): Promise<void> {
    const mark = typeof id === "string" && this.showing?.marks.get(id);
    if (!this.showing || !mark) {
      return;
    }
    const { document } = this.showing;
    const visible = vscode.window.visibleTextEditors.find((editor) => editor.document === document);
    await vscode.window.showTextDocument(document.uri, {
      viewColumn: visible?.viewColumn ?? vscode.ViewColumn.One,
      selection: new vscode.Range(document.positionAt(mark.start), document.positionAt(mark.end)),
    });
  }
}

function toPosition({ line, character }: Position): vscode.Position {
  return new vscode.Position(line, character);
}
