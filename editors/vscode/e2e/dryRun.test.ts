import { readFileSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import type { Locator } from "playwright-core";
import { code } from "./workbench";

const ring = (): string => readFileSync(path.join(code.folder, "ring.ptx"), "utf8");
const lens = (text: string): Locator => code.page.locator(".codelens-decoration a:visible", { hasText: text });

test("a broken pipeline is explained, and its timeline leads to the cause and follows the repair", async () => {
  await code.open("ring.ptx");
  await lens("Dry run: no fault").waitFor();
  await code.goTo(19, 45);
  await code.page.keyboard.press("Backspace");
  await code.page.keyboard.type("9");
  await lens("Dry run: hangs").waitFor();
  await code.goTo(37, 8);
  const hover = await code.hover("lacks 1 of 129 arrivals");
  await code.screenshot("hang-hover");
  await hover.getByText("Show the timeline of this fault").click();

  await code.panel().getByText("37 STUCK empty[0] #0").hover();
  await code.panel().getByRole("status").filter({ hasText: "warp 4 waits for ever" }).waitFor();
  await code.screenshot("hang-timeline");
  await code.panel().getByText("it is initialised here").click();
  await code.waitForCursor(19);

  await code.goTo(19, 45);
  await code.page.keyboard.press("Backspace");
  await code.page.keyboard.type("8");
  await code.panel().getByText("Dry run: no fault").waitFor({ state: "attached" });
});

test("the timeline of a race marks both accesses, and a hover has the values", async () => {
  await code.open("race.ptx", ring().replace("\tand.b32 lap, lap, 1;", "\tand.b32 lap, lap, 0;"));
  await lens("Show timeline · Dry run").click();
  await code.panel().getByText("63 ld").first().click();
  await code.waitForCursor(63);
  await code.goTo(63, 27);
  await code.hover("stages + 4 × tid.x");
  await code.screenshot("race");
});

test("an action states the launch, and a lens runs it", async () => {
  await code.open("$ run.ptx", ring());
  await code.goTo(6, 20);
  await code.quickFix("State the launch in a comment: --block 160");
  await code.line("ptx-lsp: launch").waitFor();
  await code.goTo(6, 200);
  await code.page.keyboard.type(" --arg u32[768]=1 --arg u32[128]");
  await lens("Run with this launch").click();
  await code.page.locator(".terminal-wrapper", { hasText: /6\s+6\s+6.*no faults/s }).waitFor();
  await code.screenshot("run");
  await code.page.keyboard.press("Control+J");
});

test("the walkthrough opens a transpose, whose conflicts a hover draws until they are padded away", async () => {
  await code.command("Welcome: Open Walkthrough");
  await code.page.locator(".quick-input-list .monaco-list-row", { hasText: "Find PTX bugs" }).click();
  await code.page.locator(".getting-started-step", { hasText: "Remove a bank conflict" }).click();
  await code.page.getByRole("button", { name: "Open transpose.ptx", exact: true }).click();
  await lens("Dry run: no fault").waitFor();
  await code.screenshot("walkthrough");
  await code.command("View: Close Editors in Other Groups");
  await code.goTo(33, 7);
  await code.hover("where 32 would do");
  await code.screenshot("banks");
  await code.goTo(16, 36);
  await code.page.keyboard.press("Control+Backspace");
  await code.page.keyboard.type("132");
  await code.goTo(33, 7);
  await code.hover("which is ideal");
});
