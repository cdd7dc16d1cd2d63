import assert from "node:assert/strict";
import path from "node:path";
import { test } from "node:test";
import { buildSync } from "esbuild";
import type { CancellationToken } from "vscode";
import { layOut } from "../src/layout";
import { picturePage } from "../src/picturePage";
import { moved } from "../src/spans";

// A worker thread cannot load TypeScript.
const worker = path.join(__dirname, "../dist/test/layoutWorker.js");
buildSync({
  entryPoints: [path.join(__dirname, "../src/layoutWorker.ts")],
  outfile: worker,
  bundle: true,
  platform: "node",
});

function token({ cancelled }: { cancelled: boolean }): CancellationToken {
  return {
    isCancellationRequested: cancelled,
    onCancellationRequested: (listener) => {
      if (cancelled) {
        listener(undefined);
      }
      return { dispose: () => {} };
    },
  };
}

test("a label stays text in the drawing", async () => {
  const svg = await layOut(worker, 'digraph { b0 [label="vector<b>&"] }', token({ cancelled: false }));
  assert.match(svg ?? "", /data-mark="b0">.*>vector&lt;b&gt;&amp;</s);
});

test("bad DOT is an error that names the cause", async () => {
  await assert.rejects(layOut(worker, "digraph {", token({ cancelled: false })), /lay out the graph: syntax error/);
});

test("a cancelled layout gives no drawing", async () => {
  assert.equal(await layOut(worker, "digraph { a }", token({ cancelled: true })), undefined);
});

test("a function's name stays text in the page, and inline code is forbidden", () => {
  const page = picturePage({ name: "sum<b>&", svg: "", assetSource: "'self'", script: "a.js", stylesheet: "a.css" });
  assert.match(page, /<h1>sum&#60;b&#62;&#38;<\/h1>/);
  assert.match(page, /content="default-src 'none';[^"]*script-src 'self'; style-src 'self'"/);
});

test("a block's span follows its text through edits", () => {
  const after = (rangeOffset: number, rangeLength: number, text: string): number[] =>
    Object.values(moved({ start: 10, end: 20 }, { rangeOffset, rangeLength, text }));
  assert.deepEqual(after(0, 3, "a"), [8, 18]);
  assert.deepEqual(after(10, 0, "ab"), [12, 22]);
  assert.deepEqual(after(15, 1, "abc"), [10, 22]);
  assert.deepEqual(after(20, 0, "ab"), [10, 20]);
  assert.deepEqual(after(5, 30, ""), [5, 5]);
});
