import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { tokenize } from "./tokenize";

const opcode = "support.function.instruction";
const jump = "keyword.control.instruction";
const type = "support.type";
const modifier = "storage.modifier";
const name = "variable.other";
const special = "variable.language";
const label = "entity.name.label";
const number = "constant.numeric";
const placeholder = "variable.parameter.placeholder";

/** Tests that each key is one token of the text, and that its innermost scope starts with the value. */
function colours(host: string, text: string, expected: Record<string, string>): void {
  test(JSON.stringify(text), async () => {
    const tokens = await tokenize(host, text);
    for (const [word, scope] of Object.entries(expected)) {
      const actual = tokens.find((token) => token.text === word)?.scopes.at(-1);
      assert.ok(actual?.startsWith(scope), `${word} is ${actual}, want ${scope}`);
    }
  });
}

describe("PTX", () => {
  const ptx = colours.bind(null, "source.ptx");
  ptx("ld.shared::cta.v2.f32 {a, b}, [%rd1+8];", {
    ld: opcode,
    ".shared::cta": modifier,
    ".f32": type,
    a: name,
    b: name,
    "%rd1": name,
    8: number,
  });
  ptx("@!%p1 bra.uni $L__BB0_2;", { "@!": "keyword.control.guard", "%p1": name, bra: jump, $L__BB0_2: label });
  ptx("LOOP: add.s32 add1, add2, 1; ret;", { LOOP: label, add: opcode, add1: name, ret: jump });
  ptx("mov.u32 %tidy, %tid.x;", { "%tidy": name, "%tid.x": special });
  ptx("mov.b64 {v.x, w.y}, 0d3FF0000000000000;", { v: name, w: name, "0d3FF0000000000000": number });
  ptx("mad.f32 d, 0f3F800000, 1.5e-3, 0x1FU;", { "0f3F800000": number, "1.5e-3": number, "0x1FU": number });
  ptx("cvt.rn.satfinite.e4m3x2.bf16x2 d, a;", { ".rn": modifier, ".e4m3x2": type, ".bf16x2": type });
  ptx("call.uni (r),\nfoo,\n(\nparam0,\nparam1\n);", { call: jump, foo: name, param0: name, param1: name });
  ptx("mov.u32 a, 1\nadd.s32 a, a, 1;", { add: opcode });
  ptx(".version 8.6\n.target sm_90a, debug", { ".version": "keyword", "8.6": number, sm_90a: "support.constant" });
  ptx(".visible .func (.param .b32 out) f(", {
    ".func": "storage.type",
    ".b32": type,
    out: name,
    f: "entity.name.function",
  });
  ptx('.file 1 "a//b.cu" // note', { '"a//b.cu"': "string", "// note": "comment" });
  ptx("/*\nret;\n*/ .reg .pred p;", { "ret;": "comment", ".reg": modifier, ".pred": type });
});

describe("Markdown", () => {
  const markdown = colours.bind(null, "text.html.markdown");
  markdown("```ptx\nadd.s32 a, b, c;\n```\nret;", { add: opcode, "ret;": "text.html.markdown" });
  markdown("~~~PTX\n/* open\n~~~\nprose", { prose: "text.html.markdown" });
  markdown("```ptxas\nret;\n```", { "ret;": "text.html.markdown" });
});

describe("CUDA", () => {
  const cuda = colours.bind(null, "source.cuda-cpp");
  const host = "source.cuda-cpp";
  cuda('asm("mov.u32 %0, %%laneid;" : "=r"(f(x))); after', {
    mov: opcode,
    "%0": placeholder,
    "%laneid": special,
    '"=r"': "string",
    "; after": host,
  });
  cuda('__asm__ __volatile__(\n"{\\n\\t.reg .pred p;\\n" // why\n"@p bra L;\\n\\tret;}" ::: "memory");', {
    ".reg": modifier,
    "// why": "comment",
    bra: jump,
    ret: jump,
    '"memory"': "string",
  });
  cuda('asm volatile("// note\\nld.shared::cta.b32 %[out], [%1];");', {
    "// note": "comment",
    ld: opcode,
    ".shared::cta": modifier,
    "%[out]": placeholder,
  });
  cuda('asm(R"x(\nadd.s32 %0, %1, 1;\n)x"); after', { add: opcode, "%1": placeholder, "; after": host });
  cuda('asm("add.s32 %0\n; after', { "; after": host });
  cuda('// asm("ret;");', { '// asm("ret;");': "comment" });
  cuda('asm("{ret;");', { "{": "punctuation.brace.string", ret: jump });
  cuda('puts("ret;");', { 'puts("ret;");': host });
});

describe("C++", () => {
  const cpp = colours.bind(null, "source.cpp");
  cpp('asm("add.s32 %0, %1, 1;" "ret;" : "=r"', { add: opcode, ret: jump, '"=r"': "string" });
  cpp('asm("{\\n" "bar.sync 0;}")', { bar: opcode });
  cpp('asm("movl %1, %%eax")', { '"movl %1, %%eax"': "string" });
});

describe("strings of other hosts", () => {
  const python = colours.bind(null, "source.python");
  python('f("{ .reg .pred p; @p ld.global.f32 $0, [$1];\\nbra L; }", "=f,l"); after', {
    ".reg": modifier,
    ld: opcode,
    $1: placeholder,
    bra: jump,
    "=f,l": "string",
    "); after": "source.python",
  });
  python('"mov.b64 {$w0}, {{0}, {b}};"', { mov: opcode, "{$w0}": placeholder, "{b}": placeholder });
  python('".version 8.0\n.target sm_90\n.entry k(.param .u64 p)"', {
    sm_90: "support.constant",
    k: "entity.name.function",
  });
  python('"cvt.{mode}.f32 $0, $1;"', { cvt: opcode, "{mode}": placeholder });
  python('"np.f32 is narrow" "exit the loop;"', { "np.f32 is narrow": "string", "exit the loop;": "string" });
});
