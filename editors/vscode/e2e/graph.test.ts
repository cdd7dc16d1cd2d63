import assert from "node:assert/strict";
import { test } from "node:test";
import type { Locator } from "playwright-core";
import { code } from "./workbench";

test("the code lens draws the graph, which follows edits and keeps its zoom", async () => {
  const { page } = code;
  await code.open("scale.ptx");
  await code.goTo(1, 1);
  await page.locator(".codelens-decoration a", { hasText: /^Show\sgraph/ }).click();
  const graph = code.panel();
  const block = (text: string): Locator => graph.locator("g.node[role=link]", { hasText: text }).last();
  const zoom = (): Promise<number> =>
    graph.locator("svg").evaluate((svg: SVGSVGElement) => svg.width.baseVal.value / svg.viewBox.baseVal.width);
  await block("DONE").waitFor();
  await graph.getByLabel("Zoom out").click();
  const zoomed = await zoom();
  await block("DONE").click();
  await code.waitForCursor(27);

  await code.goTo(27, 9);
  await page.keyboard.type("\nLATER:\nexit;");
  await code.goTo(1, 1);
  await page.keyboard.type("\n\n");
  await block("exit").waitFor();
  assert.equal((await zoom()).toFixed(3), zoomed.toFixed(3));
  await block("DONE").click();
  await code.waitForCursor(29);
  await code.screenshot("graph");
});
