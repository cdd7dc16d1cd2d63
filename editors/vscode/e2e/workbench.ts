import { cpSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { type Browser, chromium, type FrameLocator, type Locator, type Page } from "playwright-core";
import { type CodeServer, onPath, startCodeServer } from "./codeServer";

const patienceMs = 60_000;

const baseSettings = {
  "chat.disableAIFeatures": true,
  "editor.cursorBlinking": "solid",
  "editor.insertSpaces": false,
  "editor.minimap.enabled": false,
  "extensions.autoCheckUpdates": false,
  "extensions.ignoreRecommendations": true,
  "files.autoSave": "off",
  "git.enabled": false,
  "security.workspace.trust.startupPrompt": "never",
  "telemetry.telemetryLevel": "off",
  "terminal.integrated.gpuAcceleration": "off",
  "window.autoDetectColorScheme": true,
  "workbench.reduceMotion": "on",
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "workbench.startupEditor": "none",
};

const discardEditor = { key: "f9", command: "workbench.action.revertAndCloseActiveEditor" };

/** A real VS Code: code-server, in Chromium. */
class Workbench {
  private readonly home = mkdtempSync(path.join(tmpdir(), "ptx-vscode-"));
  /** A copy of testdata/editors. */
  readonly folder = path.join(this.home, "workspace");
  private server: CodeServer | undefined;
  private browser: Browser | undefined;
  page!: Page;

  /** Opens the folder in Restricted Mode. */
  async start(): Promise<void> {
    cpSync(path.resolve(__dirname, "../../../testdata/editors"), this.folder, { recursive: true });
    // These are written once, since code-server may miss a change. It is a remote, so a machine's settings lie apart.
    writeJSON(path.join(this.home, "data/User/settings.json"), baseSettings);
    writeJSON(path.join(this.home, "data/Machine/settings.json"), { "ptx.compile.enabled": true });
    writeJSON(path.join(this.home, "data/User/keybindings.json"), [discardEditor]);
    this.server = startCodeServer(this.home);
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
    await this.page.goto(`${await this.server.address}?folder=${encodeURIComponent(this.folder)}`);
    await this.restrictedMode().waitFor();
  }

  async trust(): Promise<void> {
    if (await this.restrictedMode().isVisible()) {
      await this.restrictedMode().click();
      await this.page
        .getByRole("button", { name: /^Trust\b/ })
        .first()
        .click();
      await this.restrictedMode().waitFor({ state: "hidden" });
      await this.page.keyboard.press("Escape");
      await this.reset();
    }
  }

  /** Closes the editors without saving, and drops the settings of a test. */
  async reset(): Promise<void> {
    this.configureWorkspace({});
    await this.page.keyboard.press("Escape");
    while ((await this.page.locator(".tabs-container .tab").count()) > 0) {
      await this.page.locator(".statusbar").focus(); // A panel would keep the key.
      await this.page.keyboard.press("F9");
    }
  }

  async stop(): Promise<void> {
    await this.browser?.close();
    this.server?.stop();
    rmSync(this.home, { recursive: true, force: true, maxRetries: 5 });
  }

  /** Settings take a moment to arrive: see `repeat`. */
  configureWorkspace(settings: object): void {
    writeJSON(path.join(this.folder, ".vscode/settings.json"), settings);
  }

  /** Opens a file of the folder, after writing it if text is given. */
  async open(name: string, text?: string): Promise<void> {
    const file = path.join(this.folder, name);
    if (text !== undefined) {
      writeFileSync(file, text);
    }
    await this.pick(file, name.replace(/[^\w]/g, "."));
    await this.page.locator(".tab.active", { hasText: name }).waitFor();
    await this.page.locator(".editor-instance .monaco-editor.focused .view-line").first().waitFor();
  }

  /** Line and column count from 1, and a tab takes four columns. */
  async goTo(line: number, column: number): Promise<void> {
    await this.pick(`:${line}:${column}`, `Ln ${line}|line ${line}`, () => this.leavePanel());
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

  /** The page inside the visible picture panel. */
  panel(): FrameLocator {
    return this.page.frameLocator("iframe.webview:visible").frameLocator("#active-frame");
  }

  /** Shows the hover at the cursor, and waits until it holds the text. */
  async hover(text: string): Promise<Locator> {
    const hover = this.page.locator(".monaco-hover:visible", { hasText: text });
    await this.repeat(["Escape", "Control+K", "Control+I"], hover);
    return hover;
  }

  async quickFix(title: string): Promise<void> {
    const action = this.page.locator(".action-widget .monaco-list-row.focused", { hasText: title });
    await this.repeat(["Escape", "Control+."], action); // In an open list, the key would take an action.
    await this.page.keyboard.press("Enter");
  }

  /** Presses keys until they have an effect. VS Code drops a request that comes too early, or meets fresh diagnostics. */
  async repeat(keys: string[], effect: Locator): Promise<void> {
    await this.retry(async (timeout) => {
      for (const key of keys) {
        await this.page.keyboard.press(key);
      }
      await effect.waitFor({ timeout });
    });
  }

  private async retry(attempt: (timeout: number) => Promise<void>): Promise<void> {
    const deadline = Date.now() + patienceMs;
    for (let timeout = 1000; ; timeout *= 2) {
      try {
        return await attempt(timeout);
      } catch (error) {
        if (Date.now() > deadline) {
          throw error;
        }
      }
    }
  }

  /** Keeps a picture in a dark and a light theme for people to look at, if PTX_SCREENSHOTS names a folder. */
  async screenshot(name: string): Promise<void> {
    const folder = process.env.PTX_SCREENSHOTS;
    for (const colorScheme of folder ? (["dark", "light"] as const) : []) {
      await this.page.emulateMedia({ colorScheme });
      await this.page.locator(`.monaco-workbench.${colorScheme === "dark" ? "vs-dark" : "vs"}`).waitFor();
      await this.page.waitForTimeout(500); // Panels follow a little later.
      await this.page.screenshot({ path: `${folder}/${name}-${colorScheme}.png` });
    }
  }

  private restrictedMode(): Locator {
    return this.page.locator(".statusbar-item", { hasText: "Restricted Mode" });
  }

  /** On a busy machine, a panel can take the focus back after a click in it has moved the cursor. */
  private async leavePanel(): Promise<void> {
    const textGroups = this.page.locator(".editor-group-container", { has: this.page.locator(".monaco-editor") });
    if ((await textGroups.and(this.page.locator(".active")).count()) === 0) {
      await textGroups.locator(".tab.active").first().click();
    }
  }

  private async pick(input: string, entry: string, prepare?: () => Promise<void>): Promise<void> {
    const row = this.page.locator(".quick-input-list .monaco-list-row.focused", { hasText: new RegExp(entry, "i") });
    // The box closes if an editor takes the focus late, as after a click in a panel.
    await this.retry(async (timeout) => {
      await prepare?.();
      await this.page.keyboard.press("Control+G");
      await this.page.locator(".quick-input-box input").fill(input, { timeout });
      await row.waitFor({ timeout });
    });
    await this.page.keyboard.press("Enter");
  }
}

/** The one workbench that all tests share, since starting it takes longer than most of them. */
export const code = new Workbench();

function writeJSON(file: string, value: object): void {
  mkdirSync(path.dirname(file), { recursive: true });
  writeFileSync(file, JSON.stringify(value));
}
