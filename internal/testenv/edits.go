package testenv

import (
	"flag"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// Property checks a property with a fixed seed, unless -rapid.seed gives another.
func Property(t *testing.T, property func(*rapid.T)) {
	t.Helper()
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.nofailfile": "true"} {
		if setting := flag.Lookup(name); setting.Value.String() == setting.DefValue {
			if err := flag.Set(name, value); err != nil {
				t.Fatal(err)
			}
		}
	}
	rapid.Check(t, property)
}

// pieces are what an edit inserts: the text most likely to move a boundary or a scope.
var pieces = []string{
	"", "", ";", ";\n", "\n", "\r\n", " ", "{", "}", "{\n", "}\n", "(", ")", "[", ",", ":", ".", "\"", "/*", "*/", "//", "@", "1", "0",
	".b8 1\n", ".b32 ", ".section .debug_info {\n", "@@DWARF ", ".source_begin", ".source_end", ".loc 1 2 3\n", ".file 1 \"a.cu\"\n",
	".loc 1 7 7, function_name f, inlined_at 1 2 3\n", ".version 6.0\n", ".target sm_50\n", ".pragma \"nounroll\";\n",
	".reg .b32 %r<3>;\n", ".reg .b64 %r2;\n", ".reg .pred done;\n", ".global .u32 total;\n", "LOOP:\n", "bra LOOP;\n", "%r", "ret;\n",
	".func twice(.reg .b64 x);\n", ".entry other()\n", "call twice, (%r1);\n", "proto: .callprototype _;\n",
}

// Edit draws a replacement of text[start:end].
func Edit(t *rapid.T, text string) (start, end int, inserted string) {
	// Hashing spreads the edits evenly; rapid favours small numbers.
	start = int(rapid.Uint64().Draw(t, "place") * 0x9E3779B97F4A7C15 >> 33 % uint64(len(text)+1))
	end = min(len(text), start+rapid.SampledFrom([]int{0, 0, 0, 1, 1, 3, 40}).Draw(t, "length"))
	if rapid.Bool().Draw(t, "whole lines") {
		start, end = strings.LastIndexByte(text[:start], '\n')+1, strings.LastIndexByte(text[:end], '\n')+1
	}
	return start, end, rapid.SampledFrom(pieces).Draw(t, "inserted")
}
