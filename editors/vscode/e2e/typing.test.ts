import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import type { Locator } from "playwright-core";
import { code } from "./workbench";

const kernel = `.version 8.0
.target sm_90
.address_size 64

.visible .entry sum(.param .u64 ptr, .param .u32 n)
{
.reg .pred\t%p<2>;
.reg .b32\t%r<12>;
.reg .b64 p, loop;
.reg .f32 f, v;
.shared .align 4 .b8 tile[128];
ld.param.u64\tp, [ptr];
ld.param.u32 %r1, [n];
mov.u32\t%r10, %tid.x;
mov.f32 f, 0f00000000;
LOOP:
setp.lt.u32 %p1, %r10, %r1;
@!%p1 bra\tDONE;
mad.wide.u32 loop, %r10, 4, p
;
ld.global.f32 v, [loop];
add.f32\tf, f, v; // the sum
add.u32 %r10, %r10, 32;
bra LOOP;
DONE:
st.shared::cta.f32 [tile+4], f;
ret;`;

async function openEmpty(name: string): Promise<void> {
  await code.open(name, "");
  await code.repeat(["Control+Space"], suggestion("module")); // The server is up.
  await code.page.keyboard.press("Escape");
}

async function type(text: string): Promise<void> {
  for (const key of text) {
    await code.page.keyboard.press(key === "\t" ? "Tab" : key);
  }
}

async function saved(name: string): Promise<string> {
  await code.page.keyboard.press("Control+S");
  await code.page.locator(".tab.active:not(.dirty)", { hasText: name }).waitFor();
  return readFileSync(path.join(code.folder, name), "utf8");
}

function suggestion(label: string): Locator {
  return code.page.locator(".suggest-widget.visible .monaco-list-row.focused", { hasText: label });
}

test("a kernel typed at full speed comes out as typed", async () => {
  await openEmpty("quick.ptx");
  await type(kernel);
  await code.screenshot("typed");
  // VS Code neither indents nor closes a brace while its colouring lags behind the keys.
  assert.equal((await saved("quick.ptx")).replace(/^\t+|\s*}$/gm, ""), kernel);
});

test("an open list takes Enter and Tab only where they change the word", async () => {
  await openEmpty("lists.ptx");
  const steps: [keys: string, focused: string][] = [
    [".version 8.", "8."],
    ["0\n.target sm_9", "sm_90"],
    ["0\n.address_size 64\nkern", "kernel"],
    ["\tk\tptr\t.reg .pr", ".pred"],
    ["\n ready;\n.reg .b3", ".b32"],
    ["2\tx;\nloop", "loop"],
    [":\n@!", "ready"],
  ];
  for (const [text, focused] of steps) {
    await type(text);
    // A list that Control+Space has opened takes every Enter, so this one must open by itself.
    await code.repeat(["Escape", "Backspace", text.slice(-1)], suggestion(focused));
  }
  await type("\t mov.u32 x, %tid.x;");
  for (const _ of "id.x;") {
    await code.page.keyboard.press("ArrowLeft");
  }
  await code.page.keyboard.press("Control+Space");
  await code.page.locator(".suggest-widget.visible .monaco-list-row", { hasText: "%tid.y" }).click();
  assert.equal(
    await saved("lists.ptx"),
    `.version 8.0
.target sm_90
.address_size 64
.visible .entry k(
\t.param .u64 ptr
)
{
\t.reg .pred ready;
\t.reg .b32\tx;
loop:
\t@!ready mov.u32 x, %tid.y;
\tret;
}`,
  );
});
