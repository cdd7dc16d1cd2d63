import assert from "node:assert/strict";
import { test } from "node:test";
import type { Locator } from "playwright-core";
import { code } from "./workbench";

const source = `__global__ void __launch_bounds__(64) exchange(float* p) {
    __shared__ float s[64];
    s[threadIdx.x] = *p;
    __syncthreads();
    p[1 + threadIdx.x] = s[threadIdx.x ^ 32];
}
`;

const group = (n: number): Locator => code.page.locator(".editor-group-container").nth(n);

/** Waits until the line with the text lies under one of the marks that follow the cursor. */
async function marked(editor: Locator, text: string | RegExp): Promise<void> {
  const style = await editor.locator(".view-line", { hasText: text }).last().getAttribute("style");
  const top = /top:\s*(\d+px)/.exec(style ?? "")?.[1];
  assert.ok(top);
  await editor.locator(`.view-overlays > div[style*="top:${top}"] [class*=TextEditorDecorationType]`).waitFor();
}

test("a save compiles CUDA, and its PTX and SASS follow the cursor", async () => {
  const { page } = code;
  code.configureWorkspace({
    "ptx.compile.nvcc": `${code.folder}/no-such-nvcc`,
    "ptx.compile.flags": ["-arch=sm_80"],
    "editor.fontSize": 9,
  });
  await code.open("my kernel.cu", source.replace("__syncthreads();", ""));
  const warning = group(0).locator(".squiggly-warning").first();
  await code.repeat(["Control+S"], warning);
  await code.goTo(5, 6);
  await code.hover("shared-race");

  await code.goTo(4, 5);
  await page.keyboard.type("__syncthreads();");
  await page.keyboard.press("Control+S");
  await warning.waitFor({ state: "detached" });
  await code.command("PTX: Show PTX Beside");
  await marked(group(1), "bar.sync");
  await code.command("PTX: Show SASS Beside");
  await marked(group(2), /BAR\.SYNC/);
  await code.screenshot("compiled");

  await group(1).locator(".view-line", { hasText: "ld.shared" }).getByText("ld", { exact: true }).click();
  await marked(group(0), "^");
  await marked(group(2), /LDS/);
  await code.hover("shared");
});
