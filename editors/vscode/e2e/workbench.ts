import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import { cpSync, existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { createInterface } from "node:readline";
import { type Browser, chromium, type Locator, type Page } from "playwright-core";
import { version } from "../package.json";

const repositoryRoot = path.resolve(__dirname, "../../..");
const patienceMs = 90_000;

const quietSettings = {
  "chat.disableAIFeatures": true,
  "editor.minimap.enabled": false,
  "extensions.autoCheckUpdates": false,
  "extensions.ignoreRecommendations": true,
  "files.autoSave": "off",
  "telemetry.telemetryLevel": "off",
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "workbench.startupEditor": "none",
};

/** A real VS Code (code-server, in Chromium) with the VSIX of `npm run package` installed. */
export class Workbench {
  private readonly home = mkdtempSync(path.join(tmpdir(), "ptx-vscode-"));
  /** A copy of testdata/editors. */
  readonly folder = path.join(this.home, "workspace");
  private server: ChildProcess | undefined;
  private browser: Browser | undefined;
  page!: Page;

  constructor() {
    cpSync(path.join(repositoryRoot, "testdata/editors"), this.folder, { recursive: true });
    this.configureUser({});
  }

  configureUser(settings: object): void {
    writeSettings(path.join(this.home, "data/User"), { ...quietSettings, ...settings });
  }

  configureWorkspace(settings: object): void {
    writeSettings(path.join(this.folder, ".vscode"), settings);
  }

  async start({ trusted }: { trusted: boolean }): Promise<void> {
    const address = await this.startServer(trusted);
    this.browser = await chromium.launch({
      executablePath: onPath("chromium"),
      args: [
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-dev-shm-usage",
        "--disable-gpu",
        "--disable-quic",
        "--disable-sync",
        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
      ],
    });
    this.page = await this.browser.newPage({ viewport: { width: 1280, height: 800 } });
    this.page.setDefaultTimeout(patienceMs);
    await this.page.goto(`${address}?folder=${encodeURIComponent(this.folder)}`);
  }

  async stop(): Promise<void> {
    await this.browser?.close();
    if (this.server?.pid && this.server.exitCode === null) {
      process.kill(-this.server.pid, "SIGKILL");
    }
    rmSync(this.home, { recursive: true, force: true, maxRetries: 5 });
  }

  async open(name: string): Promise<void> {
    await this.page.getByRole("treeitem", { name }).first().dblclick();
    await this.page.locator(`.monaco-editor[data-uri$="/${name}"] .view-line`).first().waitFor();
  }

  /** Line and column count from 1. */
  async goTo(line: number, column: number): Promise<void> {
    await this.pick(`:${line}:${column}`, `Ln ${line}|line ${line}`);
    await this.waitForCursor(line);
  }

  async command(title: string): Promise<void> {
    await this.pick(`>${title}`, title);
  }

  async waitForCursor(line: number): Promise<void> {
    await this.page.locator(".statusbar-item", { hasText: `Ln ${line},` }).waitFor();
  }

  line(text: string): Locator {
    return this.page.locator(".editor-instance .view-line", { hasText: text });
  }

  async hover(): Promise<Locator> {
    await this.command("Show or Focus Hover");
    return this.page.locator(".monaco-hover:visible");
  }

  /** Asks again if need be: VS Code drops the request when fresh diagnostics arrive meanwhile. */
  async quickFix(title: string): Promise<void> {
    const fix = this.page.locator(".action-widget .monaco-list-row.focused", { hasText: title });
    for (const deadline = Date.now() + patienceMs; !(await fix.isVisible()); ) {
      await this.page.keyboard.press("Control+.");
      await fix.waitFor({ timeout: 5000 }).catch((error: Error) => {
        if (Date.now() > deadline) {
          throw error;
        }
      });
    }
    await this.page.keyboard.press("Enter");
  }

  private async pick(input: string, entry: string): Promise<void> {
    await this.page.keyboard.press("F1");
    await this.page.locator(".quick-input-box input").fill(input);
    const row = this.page.locator(".quick-input-list .monaco-list-row.focused", { hasText: new RegExp(entry, "i") });
    await row.waitFor();
    await this.page.keyboard.press("Enter");
  }

  private async startServer(trusted: boolean): Promise<string> {
    const program = onPath("code-server");
    const env = {
      ...process.env,
      // conda-forge's code-server runs the first node on PATH, and works only with its own.
      PATH: path.dirname(program) + path.delimiter + process.env.PATH,
      // Keeps this PATH, where VS Code would otherwise take that of a login shell.
      VSCODE_CLI: "1",
      EXTENSIONS_GALLERY: "{}",
      XDG_CONFIG_HOME: this.home,
      XDG_DATA_HOME: this.home,
    };
    const common = [
      "--user-data-dir",
      path.join(this.home, "data"),
      "--extensions-dir",
      path.join(this.home, "extensions"),
    ];
    const vsix = path.join(repositoryRoot, `dist/ptx-lsp-${version}-${process.platform}-${process.arch}.vsix`);
    execFileSync(program, [...common, "--install-extension", vsix], { env });

    const flags = [
      "--bind-addr=127.0.0.1:0",
      "--auth=none",
      "--disable-telemetry",
      "--disable-update-check",
      "--disable-proxy",
    ];
    const server = spawn(program, [...common, ...flags, ...(trusted ? ["--disable-workspace-trust"] : [])], {
      env,
      detached: true,
      stdio: ["ignore", "pipe", "inherit"],
    });
    this.server = server;
    return new Promise((resolve, reject) => {
      server.once("exit", (status) => reject(new Error(`code-server ended with status ${status}`)));
      createInterface({ input: server.stdout }).on("line", (line) => {
        const address = /http:\/\/127\.0\.0\.1:\d+\//.exec(line);
        if (address) {
          resolve(address[0]);
        }
      });
    });
  }
}

function writeSettings(folder: string, settings: object): void {
  mkdirSync(folder, { recursive: true });
  writeFileSync(path.join(folder, "settings.json"), JSON.stringify(settings));
}

function onPath(name: string): string {
  const candidates = (process.env.PATH ?? "").split(path.delimiter).map((folder) => path.join(folder, name));
  const found = candidates.find((candidate) => existsSync(candidate));
  if (!found) {
    throw new Error(`The end-to-end test needs ${name} on PATH.`);
  }
  return found;
}
