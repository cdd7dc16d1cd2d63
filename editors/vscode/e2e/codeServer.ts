import { execFileSync, spawn } from "node:child_process";
import { existsSync } from "node:fs";
import path from "node:path";
import { createInterface } from "node:readline";
import { version } from "../package.json";

export interface CodeServer {
  address: Promise<string>;
  stop(): void;
}

/** Installs the VSIX of `npm run package` and serves VS Code, with all its state under home. */
export function startCodeServer(home: string): CodeServer {
  const program = onPath("code-server");
  const env = {
    ...process.env,
    // conda-forge's code-server runs the first node on PATH, and works only with its own.
    PATH: path.dirname(program) + path.delimiter + process.env.PATH,
    // Keeps this PATH, where VS Code would otherwise take that of a login shell.
    VSCODE_CLI: "1",
    EXTENSIONS_GALLERY: "{}",
    XDG_CONFIG_HOME: home,
    XDG_DATA_HOME: home,
  };
  const folders = ["--user-data-dir", path.join(home, "data"), "--extensions-dir", path.join(home, "extensions")];
  const vsix = path.resolve(__dirname, `../../../dist/ptx-lsp-${version}-${process.platform}-${process.arch}.vsix`);
  execFileSync(program, [...folders, "--install-extension", vsix], { env });

  const flags = [
    "--bind-addr=127.0.0.1:0",
    "--auth=none",
    "--disable-telemetry",
    "--disable-update-check",
    "--disable-proxy",
  ];
  const server = spawn(program, [...folders, ...flags], { env, detached: true, stdio: ["ignore", "pipe", "inherit"] });
  return {
    address: new Promise((resolve, reject) => {
      server.once("exit", (status) => reject(new Error(`code-server ended with status ${status}`)));
      createInterface({ input: server.stdout }).on("line", (line) => {
        const address = /http:\/\/127\.0\.0\.1:\d+\//.exec(line);
        if (address) {
          resolve(address[0]);
        }
      });
    }),
    stop() {
      if (server.pid && server.exitCode === null) {
        process.kill(-server.pid, "SIGKILL");
      }
    },
  };
}

export function onPath(name: string): string {
  const candidates = (process.env.PATH ?? "").split(path.delimiter).map((folder) => path.join(folder, name));
  const found = candidates.find((candidate) => existsSync(candidate));
  if (!found) {
    throw new Error(`The end-to-end test needs ${name} on PATH.`);
  }
  return found;
}
