import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { code } from "./workbench";

/** The keys of a whole kernel. Brackets close themselves, and "↓" goes to the end of the next line. */
const keys = `.version 8.0
.target sm_90
.address_size 64

.visible .entry sum(
.param .u64 ptr,
.param .u32 n↓
{
.reg .pred\t%p<2>;
.reg .b32\t%r<12>;
.reg .b64 p, loop;
.reg .f32 f, v;
.shared .align 4 .b8 tile[128];
ld.param.u64\tp, [ptr];
ld.param.u32 %r1, [n];
cvta.to.global.u64 p, p;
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
{
.reg .b32 lane;
mov.u32 lane, %laneid;↓
st.shared::cta.f32 [tile+4], f;
ret;`;

const expected = `.version 8.0
.target sm_90
.address_size 64

.visible .entry sum(
\t.param .u64 ptr,
\t.param .u32 n
)
{
\t.reg .pred\t%p<2>;
\t.reg .b32\t%r<12>;
\t.reg .b64 p, loop;
\t.reg .f32 f, v;
\t.shared .align 4 .b8 tile[128];
\tld.param.u64\tp, [ptr];
\tld.param.u32 %r1, [n];
\tcvta.to.global.u64 p, p;
\tmov.u32\t%r10, %tid.x;
\tmov.f32 f, 0f00000000;
LOOP:
\tsetp.lt.u32 %p1, %r10, %r1;
\t@!%p1 bra\tDONE;
\tmad.wide.u32 loop, %r10, 4, p
\t;
\tld.global.f32 v, [loop];
\tadd.f32\tf, f, v; // the sum
\tadd.u32 %r10, %r10, 32;
\tbra LOOP;
DONE:
\t{
\t\t.reg .b32 lane;
\t\tmov.u32 lane, %laneid;
\t}
\tst.shared::cta.f32 [tile+4], f;
\tret;
}`;

async function openEmpty(name: string): Promise<void> {
  await code.open(name, "");
  await code.repeat(["Control+Space"], code.page.locator(".suggest-widget.visible", { hasText: "module" })); // The server is up.
  await code.page.keyboard.press("Escape");
}

async function type(text: string, delay: number): Promise<void> {
  const { keyboard } = code.page;
  for (const key of text) {
    if (key === "↓") {
      await keyboard.press("Escape");
      await keyboard.press("ArrowDown");
      await keyboard.press("End");
    } else {
      await keyboard.press(key === "\t" ? "Tab" : key, { delay });
    }
  }
}

async function saved(name: string): Promise<string> {
  await code.page.keyboard.press("Control+S");
  await code.page.locator(".tab.active:not(.dirty)", { hasText: name }).waitFor();
  return readFileSync(path.join(code.folder, name), "utf8");
}

function suggestion(label: string): Promise<void> {
  return code.page.locator(".suggest-widget.visible .monaco-list-row.focused", { hasText: label }).waitFor();
}

// At full speed the lists lag behind the keys; at a steady one they are open at each. Any speed must give this text.
for (const [name, delay] of [
  ["quick.ptx", 0],
  ["steady.ptx", 60],
] as const) {
  test(`a kernel typed with ${delay} ms between keys comes out as typed`, async () => {
    await openEmpty(name);
    await type(keys, delay);
    await code.screenshot(name);
    assert.equal(await saved(name), expected);
  });
}

test("an open list takes Enter and Tab only where they change the word", async () => {
  await openEmpty("lists.ptx");
  const steps: [keys: string, focused: string][] = [
    [".version 8.", ""],
    ["0\n.target sm_9", "sm_90"],
    ["0", "sm_90"],
    ["\n.address_size 64\nkern", "kernel"],
    ["\tk\tptr\t.reg .pr", ".pred"],
    ["\n ready;\n.reg .b3", ".b32"],
    ["2\tx;\n@!", "ready"],
    ["\t mov.u32 x, %ti", "%tid"],
  ];
  for (const [text, focused] of steps) {
    await type(text, 0);
    await suggestion(focused);
  }
  await type("d.x;", 0);
  for (const _ of "id.x;") {
    await code.page.keyboard.press("ArrowLeft");
  }
  await code.page.keyboard.press("Control+Space");
  await code.page.locator(".suggest-widget.visible .monaco-list-row", { hasText: "%tid.y" }).click();
  await code.screenshot("lists");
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
\t@!ready mov.u32 x, %tid.y;
\tret;
}`,
  );
});
