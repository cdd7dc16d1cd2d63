import { test } from "node:test";
import { code } from "./workbench";

const kernel = `.version 8.0
.target sm_90a
.address_size 64
.visible .entry k()
{
.reg .b32 a<4>, b<2>;
.reg .f32 d<4>;
mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32
{d0, d1, d2, d3},
{a0, a1, a2, a3}, {b0, b1}, {d0, d1, d2, d3};
wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16 {d0, d1, d2, d3},
0x4000004000010040, 0, 1, 1, 1, 0, 0;
}`;

async function pointAt(cell: string, detail: string): Promise<void> {
  await code.panel().getByText(cell, { exact: true }).hover();
  await code.panel().getByRole("status").filter({ hasText: detail }).waitFor();
}

test("a hover opens the picture of a fragment, which follows edits, and that of a swizzle", async () => {
  await code.open("100% (tile).ptx", kernel);
  await code.goTo(10, 7);
  const hover = await code.hover("Register 1 of fragment a");
  await code.screenshot("fragment-hover");
  await hover.getByText("Show fragment a").click();
  await pointAt("T5.r1", "row 9, column 2-3: thread 5, register 1 (a1)");
  await code.panel().locator(".related", { hasText: "T5.r3" }).waitFor();
  await code.screenshot("fragment");

  await code.page.locator(".tab", { hasText: "tile" }).click();
  await code.goTo(10, 7);
  await code.page.keyboard.press("Backspace");
  await code.page.keyboard.type("b");
  await code.panel().locator("title", { hasText: "register 1 (b1)" }).first().waitFor({ state: "attached" });

  await code.goTo(12, 3);
  await code.hover("start address: 1024");
  await code.screenshot("descriptor-hover");
  await code.command("PTX: Show Layout");
  await pointAt("r1+0", "row 1, bytes 0-15: address 144, banks 4-7");
  await code.screenshot("swizzle");
});
