import assert from "node:assert/strict";
import path from "node:path";
import { test } from "node:test";
import type { Locator } from "playwright-core";
import { code } from "./workbench";

/** The cursor must be just after the dot of ld.global.f32. Leaves the line as it was. */
async function misspellAndFix(): Promise<void> {
  const { page } = code;
  await page.keyboard.type("g");
  await page.keyboard.press("Escape");
  await page.locator(".squiggly-error").waitFor({ state: "attached" });
  await code.quickFix(".global");
  await code.line("ld.global.f32").waitFor();
  await page.locator(".squiggly-error").waitFor({ state: "detached" });
}

/** The cursor must be just after ld.global. Leaves the line as it was. */
async function retypeWithCompletion(): Promise<void> {
  const { page } = code;
  for (const _ of "obal") {
    await page.keyboard.press("Backspace");
  }
  await code.line("ld.gl.f32").waitFor();
  await page.keyboard.press("Control+Space");
  await page.locator(".suggest-widget .monaco-list-row.focused", { hasText: "global" }).waitFor();
  await page.keyboard.press("Tab");
  await code.line("ld.global.f32").waitFor();
}

async function hoverSays(text: string): Promise<void> {
  await code.hover(text);
  await code.page.keyboard.press("Escape");
}

/** Waits until a word is a token of its own, which in a string only our grammar makes it. */
function colouredAlone(line: Locator, word: string): Promise<void> {
  return line.getByText(word, { exact: true }).waitFor();
}

test("a PTX file has errors, fixes, hover, completion and definition", async () => {
  await code.open("scale.ptx");
  await code.goTo(21, 8);
  await misspellAndFix();
  await code.goTo(3, 11);
  await hoverSays("Hopper");
  await code.goTo(21, 14);
  await retypeWithCompletion();
  await code.goTo(19, 16);
  await code.command("Go to Definition");
  await code.waitForCursor(26);
});

// The column is that of the "g" of ld.global.
for (const { file, line, column, operand, binding } of [
  { file: "load.cu", line: 3, column: 20, operand: 37, binding: 5 },
  { file: "load.cl", line: 3, column: 20, operand: 37, binding: 5 },
  { file: "load.py", line: 8, column: 13, operand: 30, binding: 10 },
  { file: "load.rs", line: 4, column: 13, operand: 31, binding: 6 },
]) {
  test(`so has the PTX in ${file}`, async () => {
    await code.open(file);
    await code.goTo(line, column);
    await misspellAndFix();
    await code.goTo(line, operand);
    await hoverSays("address");
    await code.goTo(line, column + "global".length);
    await retypeWithCompletion();
    await code.goTo(line, operand);
    await code.command("Go to Definition");
    await code.waitForCursor(binding);
  });
}

test("PTX is coloured in the strings of each host, and not in a docstring", async () => {
  for (const file of ["load.cu", "load.rs", "load.py"]) {
    await code.open(file);
    await colouredAlone(code.line("ld.global.f32"), ".f32");
  }
  await colouredAlone(code.line("prefetch"), ".b32");
  assert.equal(await code.line("prose").getByText(".u32", { exact: true }).count(), 0);
});

test("a header has its PTX coloured, and its host assembly left alone", async () => {
  await code.open("lane.h");
  await colouredAlone(code.line("mov.u32"), ".u32");
  assert.equal(await code.line("movl").getByText("movl", { exact: true }).count(), 0);
});

test("the server comes back after a restart", async () => {
  await code.open("scale.ptx");
  await code.command("PTX: Restart Server");
  await code.goTo(21, 8);
  await misspellAndFix();
});

test("a save runs the ptxas on PATH, not the one the workspace names", async () => {
  code.configureWorkspace({ "ptx.ptxas.enabled": true, "ptx.ptxas.path": path.join(code.folder, "no-such-ptxas") });
  await code.open("scale.ptx");
  const lens = code.page.locator(".codelens-decoration", { hasText: /ptxas\sfor\ssm_90:\s\d+\sregisters/ });
  await code.repeat(["Control+S"], lens);
});

test("a changed setting reaches the server", async () => {
  await code.open("scale.ptx");
  await code.line("0f40000000").getByText("= 2.0").waitFor();
  code.configureWorkspace({ "ptx.inlayHints.floatValues": false });
  await code.line("0f40000000;").waitFor();
});
