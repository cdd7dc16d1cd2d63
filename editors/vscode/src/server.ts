import { createInterface } from "node:readline";
import type { Readable } from "node:stream";
import * as vscode from "vscode";
import { DidChangeConfigurationNotification, LanguageClient, type StaticFeature } from "vscode-languageclient/node";

const languages = ["ptx", "cuda-cpp", "cuda", "cpp", "c", "opencl", "python", "rust"];

/** Tells the server which commands its code lenses and hovers may name. */
const ownCommands: StaticFeature = {
  fillClientCapabilities(capabilities) {
    capabilities.experimental = {
      commands: { commands: ["ptx.showControlFlowGraph", "ptx.showPicture", "ptx.showPtx", "ptx.runKernel"] },
    };
  },
  initialize() {},
  getState: () => ({ kind: "static" }),
  clear() {},
};

/** Owns the ptx-lsp process and the client that talks to it. */
export class Server {
  private client: LanguageClient | undefined;
  /** Starts and stops queue here, so that two quick restarts leave one process. */
  private transitions: Promise<void> = Promise.resolve();

  constructor(
    private readonly context: vscode.ExtensionContext,
    private readonly log: vscode.LogOutputChannel,
  ) {}

  restart(): Promise<void> {
    this.transitions = this.stop().then(() => this.start());
    return this.transitions;
  }

  stop(): Promise<void> {
    this.transitions = this.transitions.then(async () => {
      const client = this.client;
      this.client = undefined;
      await client?.dispose().catch((error: unknown) => this.log.warn(`Stopping ptx-lsp: ${error}`));
    });
    return this.transitions;
  }

  /** Sends one of the server's own requests about a place. If that is cancelled, the answer is null. */
  async ask<T>(
    method: string,
    document: vscode.TextDocument,
    position: vscode.Position,
    more: object,
    token: vscode.CancellationToken,
  ): Promise<T | null> {
    await this.transitions;
    if (!this.client?.isRunning()) {
      throw new Error('ptx-lsp is not running. "PTX: Show Log" says why.');
    }
    const place = this.client.code2ProtocolConverter.asTextDocumentPositionParams(document, position);
    return this.client.sendRequest<T | null>(method, { ...place, ...more }, token).catch((error: unknown) => {
      if (token.isCancellationRequested) {
        return null;
      }
      throw error;
    });
  }

  async sendSettings(): Promise<void> {
    await this.transitions;
    await this.client?.sendNotification(DidChangeConfigurationNotification.type, { settings: settings() });
  }

  program(): string {
    const bundled = this.context.asAbsolutePath(process.platform === "win32" ? "bin/ptx-lsp.exe" : "bin/ptx-lsp");
    return vscode.workspace.getConfiguration("ptx").get<string>("server.path") || bundled;
  }

  private async start(): Promise<void> {
    const command = this.program();
    const client = new LanguageClient(
      "ptx",
      "PTX",
      { command },
      {
        // Without an extension for OpenCL, its files are plain text.
        documentSelector: [...languages.map((language) => ({ language })), { pattern: "**/*.cl" }],
        initializationOptions: settings,
        markdown: { isTrusted: { enabledCommands: ["ptx.showPicture"] } },
        outputChannel: this.log,
        stdioOptions: { stdout: logLines, stderr: logLines },
      },
    );
    client.registerFeature(ownCommands);
    try {
      await client.start();
      this.client = client;
    } catch (error) {
      void vscode.window.showErrorMessage(`Cannot start ${command}: ${error}. Check the setting ptx.server.path.`);
    }
  }
}

/** VS Code has already dropped the values that package.json forbids a workspace to set. */
function settings(): Record<string, unknown> {
  const configuration = vscode.workspace.getConfiguration("ptx");
  // The user's own switch is on in every folder, so trust must be asked apart.
  const keys = [
    "inlayHints",
    "sourceMap",
    "codeLens",
    "dryRun",
    "ptxas",
    ...(vscode.workspace.isTrusted ? ["compile"] : []),
  ];
  return Object.fromEntries(keys.map((key) => [key, configuration.get(key)]));
}

/** The server's whole log is on stderr, where the client would mark every line as an error. */
function logLines(input: Readable, log: vscode.LogOutputChannel): void {
  createInterface({ input }).on("line", (line) => log.info(line));
}
