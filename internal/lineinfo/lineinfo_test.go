package lineinfo

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/ptx-lsp/ptx-lsp/index"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

func tableOf(text string) *Table { return Of(index.Build(syntax.Parse(text))) }

func TestChains(t *testing.T) {
	const text = `.entry k() {
before;
.loc 1 7 3
.loc 2 8 3, function_name outer, inlined_at 1 7 3
.loc 1 9 5
.loc 2 8 3, function_name outer, inlined_at 1 9 5
.loc 2 4 0, function_name outer+2, inlined_at 2 8 3
nested;
.loc 3 2 1, function_name outer, inlined_at 1 99 1
orphan;
.loc 1 0 5
unknown;
}
.entry next() { other; }
.file 1 "C:\\src\\k.cu"
.file 2 "/src/caf\303\251.cuh"
.section .debug_str { outer: .b8 97,98,99,0 }
`
	table := tableOf(text)
	for word, want := range map[string]string{
		"nested": "café.cuh:4, inlined at café.cuh:8:3, inlined at k.cu:9:5",
		"orphan": "file 3:2:1, inlined at k.cu:99:1",
		"before": "", "unknown": "", "other": "", ".section": "",
	} {
		if got := Describe(table.At(strings.Index(text, word))); got != want {
			t.Errorf("%s is at %q, want %q", word, got, want)
		}
	}
	var functions []string
	for _, frame := range table.At(strings.Index(text, "nested")) {
		functions = append(functions, table.Function(frame))
	}
	if got := strings.Join(functions, ","); got != "c,abc," {
		t.Errorf("the functions are %q", got)
	}
}

// The table searches backward from chunk to chunk; the test reads forward as it writes.
func TestAgreesWithOnePassInAnyOrder(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var text strings.Builder
	want := map[int]string{}
	for function := range 3 {
		fmt.Fprintf(&text, ".entry k%d() {\n", function)
		chains, chain := map[int]string{}, ""
		for range 3000 {
			line, caller := 1+random.IntN(40), 1+random.IntN(40)
			switch roll := random.IntN(40); {
			case roll == 0 || roll == 1 && chains[caller] == "":
				chain = fmt.Sprint("a:", line)
				fmt.Fprintf(&text, ".loc 1 %d 0\n", line)
				chains[line] = chain
			case roll == 1:
				chain = fmt.Sprint("a:", line, ", inlined at ", chains[caller])
				fmt.Fprintf(&text, ".loc 1 %d 0, function_name f, inlined_at 1 %d 0\n", line, caller)
				chains[line] = chain
			}
			want[text.Len()] = chain
			text.WriteString("\tadd.s32 %r1, %r2, %r3;\n")
		}
		text.WriteString("}\n")
	}
	table := tableOf(text.String() + `.file 1 "a"`)
	for offset, chain := range want {
		if got := Describe(table.At(offset)); got != chain {
			t.Fatalf("offset %d is at %q, want %q", offset, got, chain)
		}
	}
}
