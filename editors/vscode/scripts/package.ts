// Builds the server and a VSIX around it, into dist/ at the repository's root: for this machine,
// or with --all-platforms for every platform of a release.

import { execFileSync } from "node:child_process";
import { copyFileSync, cpSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import path from "node:path";
import { parseArgs } from "node:util";
import { createVSIX } from "@vscode/vsce";
import { build } from "esbuild";
import { version } from "../package.json";
import { goNotices, npmNotices } from "./notices";

const extensionRoot = path.resolve(__dirname, "..");
const repositoryRoot = path.resolve(extensionRoot, "../..");
const outputFolder = path.join(repositoryRoot, "dist");
const serverPackage = "./cmd/ptx-lsp";
const noticesName = "THIRD-PARTY-NOTICES.txt";

/** Keyed by VS Code's name for the platform. */
const goTargets: Record<string, { GOOS: string; GOARCH: string }> = {
  "linux-x64": { GOOS: "linux", GOARCH: "amd64" },
  "linux-arm64": { GOOS: "linux", GOARCH: "arm64" },
  "darwin-x64": { GOOS: "darwin", GOARCH: "amd64" },
  "darwin-arm64": { GOOS: "darwin", GOARCH: "arm64" },
  "win32-x64": { GOOS: "windows", GOARCH: "amd64" },
  "win32-arm64": { GOOS: "windows", GOARCH: "arm64" },
};

async function main(): Promise<void> {
  const { values } = parseArgs({ options: { "all-platforms": { type: "boolean" } } });
  const platforms = values["all-platforms"] ? Object.keys(goTargets) : [`${process.platform}-${process.arch}`];
  const extensionNotices = npmNotices(extensionRoot, await bundleExtension());
  cpSync(path.join(repositoryRoot, "examples"), path.join(extensionRoot, "dist/examples"), { recursive: true });
  for (const platform of platforms) {
    await packagePlatform(platform, extensionNotices);
  }
}

/** Returns the source files that went into the bundles. */
async function bundleExtension(): Promise<string[]> {
  const { metafile } = await build({
    absWorkingDir: extensionRoot,
    entryPoints: ["src/extension.ts", "src/layoutWorker.ts", "src/pictureScript.ts"],
    outdir: "dist",
    bundle: true,
    minify: true,
    metafile: true,
    platform: "node",
    target: "node20",
    external: ["vscode"],
  });
  return Object.keys(metafile.inputs);
}

async function packagePlatform(platform: string, extensionNotices: string): Promise<void> {
  const target = goTargets[platform];
  if (!target) {
    throw new Error(`There is no build for ${platform}. Platforms: ${Object.keys(goTargets).join(", ")}.`);
  }
  const env = { ...process.env, ...target, CGO_ENABLED: "0" };
  const go = (...args: string[]): string => execFileSync("go", args, { cwd: repositoryRoot, env, encoding: "utf8" });

  const release = path.join(outputFolder, `ptx-lsp-${version}-${platform}`);
  const programName = target.GOOS === "windows" ? "ptx-lsp.exe" : "ptx-lsp";
  const program = path.join(release, programName);
  go("build", "-trimpath", `-ldflags=-s -w -X main.version=${version}`, "-o", program, serverPackage);
  const serverNotices = goNotices(go, serverPackage);
  writeFileSync(path.join(release, noticesName), serverNotices);

  const bin = path.join(extensionRoot, "bin");
  rmSync(bin, { recursive: true, force: true });
  mkdirSync(bin);
  copyFileSync(program, path.join(bin, programName));
  writeFileSync(path.join(extensionRoot, noticesName), serverNotices + extensionNotices);
  await createVSIX({
    cwd: extensionRoot,
    target: platform,
    packagePath: `${release}.vsix`,
    dependencies: false,
    allowMissingRepository: true,
    skipLicense: true,
  });
}

main().catch((error: Error) => {
  console.error(error.message);
  process.exitCode = 1;
});
