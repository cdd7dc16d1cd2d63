// Collects the licence texts of the code that is compiled or bundled into a release.

import { existsSync, readdirSync, readFileSync } from "node:fs";
import path from "node:path";

/** Notices for Go's own library and each module linked into a package. `go` runs the go command. */
export function goNotices(go: (...args: string[]) => string, mainPackage: string): string {
  const format = "{{with .Module}}{{if not .Main}}{{.Path}} {{.Version}}\t{{.Dir}}{{end}}{{end}}";
  const modules = new Set(go("list", "-deps", "-f", format, mainPackage).split("\n").filter(Boolean));
  const moduleNotices = [...modules].sort().map((line) => {
    const [name = "", folder = ""] = line.split("\t");
    return notice(name, licenceText(folder));
  });
  // Homebrew keeps Go's licence one level above GOROOT.
  const goRoot = go("env", "GOROOT").trim();
  const goLicenceFolder = existsSync(path.join(goRoot, "LICENSE")) ? goRoot : path.dirname(goRoot);
  return notice("The Go standard library", licenceText(goLicenceFolder)) + moduleNotices.join("");
}

/** Notices for the npm packages that hold the given files, whose paths are relative to root. */
export function npmNotices(root: string, bundledFiles: string[]): string {
  const folders = new Set(bundledFiles.flatMap((file) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(file) ?? []));
  const notices = [...folders].sort().map((relative) => {
    const folder = path.join(root, relative);
    const { name, version } = JSON.parse(readFileSync(path.join(folder, "package.json"), "utf8"));
    // Viz.js ships no licence file, and embeds two C libraries.
    const text =
      name === "@viz-js/viz" ? readFileSync(path.join(__dirname, "viz-notice.txt"), "utf8") : licenceText(folder);
    return notice(`${name} ${version}`, text);
  });
  return notices.join("");
}

function licenceText(folder: string): string {
  const names = readdirSync(folder).filter((name) => /^(licen[cs]e|copying|notice|patents)/i.test(name));
  if (names.length === 0) {
    throw new Error(`${folder} has no licence file, so its notice cannot be written.`);
  }
  return names.map((name) => readFileSync(path.join(folder, name), "utf8").trim()).join("\n\n");
}

function notice(title: string, text: string): string {
  return `${title}\n${"=".repeat(title.length)}\n\n${text}\n\n\n`;
}
