package cxx

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

// describe renders each variant of each statement as "template | operands | clobbers".
func describe(text string) []string {
	var lines []string
	for _, site := range scanAll(text) {
		source := site.In(text)
		for _, v := range Variants(source) {
			line := ""
			for _, piece := range v.Pieces {
				if piece.Macro {
					line += "<" + piece.In(source) + ">"
				} else {
					text, _ := join(source, []Piece{piece})
					line += text.String()
				}
			}
			for _, o := range v.Operands {
				line += fmt.Sprintf(" |%s %s(%s)", o.Name, o.Constraint.Value, o.Expression.In(source))
			}
			if v.MoreOperands {
				line += " | ..."
			}
			for _, clobber := range v.Clobbers {
				line += " !" + clobber.Value
			}
			lines = append(lines, line)
		}
	}
	return lines
}

var statementCases = []struct {
	name, text string
	want       []string
}{
	{"keywords", `asm("a"); __asm("b"); __asm__ __volatile__ ("c"); my_asm("d");`, []string{"a", "b", "c"}},
	{"not code", "// asm(\"a\")\n/* asm(\"b\") */ \"asm(\\\"c\\\")\" R\"(asm(\"d\"))\"\n#error asm(\"e\")", nil},
	{"continued comment", "// x \\\nasm(\"a\");", nil},
	{"quotes in literals", `'"'; 1'000; asm("a");`, []string{"a"}},
	{"escapes", `asm("a\n\t\x41\101\"\\\u00e9");`, []string{"a\n\tAA\"\\é"}},
	{"adjacent and raw", "asm(\"a\" /* , */ R\"x(b)\"\\n)x\" // c\n u8\"d\");", []string{"ab)\"\\nd"}},
	{"continued literal", "asm(\"a\\\nb\");", []string{"ab"}},
	{"operands", `asm("a" : [d] "=r"(f(x, y)), "=" "l"(::z) : "n"(c ? 1 : 2) : "memory");`,
		[]string{"a |d =r(f(x, y)) | =l(::z) | n(c ? 1 : 2) !memory"}},
	{"joined colons", `asm("a" ::: "memory"); asm("b" :: "r"(x));`, []string{"a !memory", "b | r(x)"}},
	{"macro body", "#define M(t) \\\n asm(\"ld.\" #t \" \" STR(a, b) \\\n : \"=r\"(x))\n", []string{"ld.<#t> <STR(a, b)> | =r(x)"}},
	{"macro for operands", `asm("a" : "=r"(x) : INPUTS(y), "r"(z));`, []string{"a | =r(x) | ..."}},
	{"alternatives", "asm(\n#if A\n\"a\"\n#elif B\n\"b\"\n#else\n\"c\"\n#endif\n\";\");", []string{"a;", "b;", "c;"}},
	{"optional piece", "asm(\"a\"\n#ifdef A\n\"b\"\n#endif\n);", []string{"ab", "a"}},
	{"one test twice", "asm(\n#ifdef A\n\"a\"\n#endif\n#if !defined(A)\n\"b\"\n#endif\n);", []string{"a", "b"}},
	{"branches that cannot be", "asm(\n#if A\n\"a\"\n#elif B\n#error no\n#endif\n);", []string{"a"}},
	{"closed in each branch", "asm(\n#if A\n\"a\");\n#else\n\"b\");\n#endif\nasm(\"c\");", []string{"a", "b", "c"}},
	{"opened in each branch", "#if A\nasm(\"a\"\n#else\nasm(\"b\"\n#endif\n:: \"r\"(x));", []string{"a | r(x)", "b | r(x)"}},
	{"half typed", "asm(\"a\" : \"=r\"(x);\nasm(\"b\n);", []string{"a | =r(x)", "b"}},
}

func TestStatements(t *testing.T) {
	for _, c := range statementCases {
		t.Run(c.name, func(t *testing.T) {
			if got := describe(c.text); !slices.Equal(got, c.want) {
				t.Errorf("got %q, want %q", got, c.want)
			}
			saved := byteOrderMark + strings.ReplaceAll(c.text, "\n", "\r\n")
			if got := describe(saved); len(got) != len(c.want) || c.name != "half typed" && !slices.Equal(got, c.want) {
				t.Errorf("with a BOM and CRLF: got %q, want %q", got, c.want)
			}
		})
	}
}

func TestConditions(t *testing.T) {
	macros := func(name string) (int64, Truth) {
		switch name {
		case "ARCH":
			return 800, True
		case "ABSENT":
			return 0, False
		}
		return 0, Unknown
	}
	for before, want := range map[string]Truth{
		"":                                     True,
		"#if 0":                                False,
		"#if 0\n#endif":                        True,
		"#if defined(ARCH) && (ARCH >= 800)":   True,
		"#if ARCH >= 900\n#elif ARCH > 700":    True,
		"#if ARCH >= 700\n#else":               False,
		"#if !defined ARCH || ARCH < 800":      False,
		"#if !(ARCH == 800) || ABSENT":         False,
		"#if COMPILER(X, >=, 1) || ARCH > 800": Unknown,
		"#if OTHER || ARCH != 900":             True,
		"#if OTHER && ARCH <= 750":             False,
		"#if ARCH / 10 == 80":                  Unknown,
		"#ifndef GUARD\n#define GUARD":         True,
		"#ifndef OTHER":                        Unknown,
		"#define M \\":                         Unknown,
		"void f() { NV_IF_TARGET(X, (":         Unknown,
		"void f() { NV_IF_TARGET(X, (g();))":   True,
		"void f() { if (__CUDA_ARCH__ > 1)":    Unknown,
	} {
		if got := scanAll(before + "\nasm(\"a\");")[0].Condition.Holds(macros); got != want {
			t.Errorf("after %q: got %d, want %d", before, got, want)
		}
	}
}

func TestFunctions(t *testing.T) {
	for before, want := range map[string]string{
		"":                          "none",
		"namespace n {":             "none",
		"struct alignas(8) S {":     "none",
		"__device__ void f() {}":    "none",
		"void f() {":                "host",
		"__host__ __device__ f() {": "host",
		"__global__ void f() { if (x) {} for (;;) {":                 "device",
		"struct S { CUTLASS_DEVICE void f(T x = {}) const {":         "device",
		"template <class T, class... U> __device__ T f() {":          "device",
		"#if A\nvoid f() {\n#else\nvoid f(int) {\n#endif\n}":         "none",
		"__device__ void f() {\n#define END }\n":                     "device",
		"#define M(T) template <> __device__ void f(T) { \\\n x; \\": "device",
	} {
		f, got := scanAll(before + "\nasm(\"a\");")[0].Function, "host"
		if f == nil {
			got = "none"
		} else if _, isDevice := f.marks(); isDevice {
			got = "device"
		}
		if got != want {
			t.Errorf("after %q: got %s, want %s", before, got, want)
		}
	}
}

func TestInteger(t *testing.T) {
	for expression, want := range map[string]int64{
		"16": 16, "(0x10)": 16, "010": 8, "-4": -4, "1'000u": 1000, "true": 1, "0xffffffff": -1, "0xffffffffll": 1<<32 - 1,
		"sizeof(float2)": 8, "4 * sizeof(std::uint16_t) + 1": 9, "sizeof(__nv_bfloat162)": 4, "sizeof(ulonglong2) / sizeof(char)": 16,
		"-sizeof(int)": -4, "1u << 31": -1 << 31, "~0u >> 1": 1<<31 - 1, "-1 >> 1": -1, "0xffffffffu + 1ll": 1 << 32, "3000000000": 3000000000,
		"(unsigned)-1 / 2": 1<<31 - 1, "-1 / 2u": 1<<31 - 1, "-7 / 2": -3, "(unsigned char)200": -56, "(uint8_t)200 + 0": 200,
		"int(3)": 3, "static_cast<int>(sizeof(int4)) % 5": 1, "(0xf0 & 0xcc) | 0xaa ^ 1": 0xeb,
	} {
		if got, ok := Integer(expression); !ok || got != want {
			t.Errorf("%s: got %d, %t, want %d", expression, got, ok, want)
		}
	}
	for _, expression := range []string{"", "N", "1 +", "1.0", "sizeof(T)", "sizeof(long)", "sizeof(float3)", "1 / 0", "1 << 32", "1 || 2", "1 < 2", "N * 0", "(T)1", "f(1)"} {
		if got, ok := Integer(expression); ok {
			t.Errorf("%s: got %d, want no value", expression, got)
		}
	}
}

func FuzzScan(f *testing.F) {
	for _, c := range statementCases {
		f.Add(c.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, site := range scanAll(text) {
			source := site.In(text)
			if site.module == nil && !strings.Contains(source, "asm") {
				t.Fatalf("%q is no asm statement", source)
			}
			for _, v := range Variants(source) {
				for _, o := range v.Operands {
					site.Function.AddressOf(o.Expression.In(source), site.Start)
					site.Function.DereferencesOf(o.Expression.In(source), site.Start)
				}
			}
		}
		describe(text)
	})
}
