package main_test

import (
	"encoding/json"
	"testing"

	"github.com/ptx-lsp/ptx-lsp/internal/lsptest"
)

func TestParseSummary(t *testing.T) {
	const module = moduleHeader + `.extern .func (.param .b32 r) vprintf(.param .b64 a, .param .b64 b);
.func f();
.func f() { ret; }
.extern .shared .align 16 .b8 pool[];
.const .v2 .f32 table[4][2];
.visible .entry k(.param .u64 p) { .reg .b32 %r; ret; }
`
	const want = `version: 8.6
target: sm_90a
address size: 64
kernels: 1
  k  parameters: 1
functions: 2
  vprintf  parameters: 2, no body
  f  parameters: 0
variables: 2
  pool[]  .shared .b8
  table[4][2]  .const .v2 .f32
`
	if outcome := lsptest.Run(t, module, "parse", "-"); outcome != (lsptest.Outcome{Stdout: want}) {
		t.Errorf("got %+v", outcome)
	}
}

func TestParseTree(t *testing.T) {
	const want = `Instruction 1:1
  Guard 1:1 "!"
    Name 1:3 "p"
  Opcode 1:5 "bra"
  Name 1:9 "done"
`
	if outcome := lsptest.Run(t, "@!p bra done;", "parse", "--tree", "-"); outcome != (lsptest.Outcome{Stdout: want}) {
		t.Errorf("got %+v", outcome)
	}
}

func TestParseJSONOfABrokenFile(t *testing.T) {
	outcome := lsptest.Run(t, "ret;\nexit", "parse", "--json", "-")
	type node struct {
		Kind, Text, Error string
		Line, EndColumn   int
		Children          []node
	}
	var tree struct{ Statements []node }
	if err := json.Unmarshal([]byte(outcome.Stdout), &tree); err != nil || len(tree.Statements) != 2 || outcome.ExitCode != 1 {
		t.Fatalf("%v in %+v", err, outcome)
	}
	if last := tree.Statements[1]; last.Kind != "Instruction" || last.Line != 2 || last.EndColumn != 5 || last.Error == "" || last.Children[0].Text != "exit" {
		t.Errorf("the last statement is %+v", last)
	}
	expectText(t, outcome.Stderr, "<stdin>:2: missing")
}
