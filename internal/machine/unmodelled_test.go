package machine

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/ptx-lsp/ptx-lsp/internal/eval"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/internal/testenv"
)

// unmodelledOps returns the ops of which the machine executes no form.
var unmodelledOps = sync.OnceValue(func() map[*isa.Op]bool {
	ops := map[*isa.Op]bool{}
	for _, name := range isa.OpNames() {
		op := isa.LookupOp(name)
		if decoders[op.Action] == nil && !slices.ContainsFunc(op.Forms, isEvaluated) {
			ops[op] = true
		}
	}
	return ops
})

// isEvaluated tries a few spellings of a form, since not every choice of modifiers is valid.
func isEvaluated(form *isa.Form) bool {
	for choice := range 16 {
		text := form.Op.Name
		for i, slot := range form.Slots {
			if !slot.Optional || choice%2 == 1 {
				text += "." + slot.Words[choice>>i%len(slot.Words)]
			}
		}
		for _, m := range isa.Lookup(text).Matches {
			if _, ok := eval.Compile(m, m.Operands, nil); ok {
				return true
			}
		}
	}
	return false
}

// unmodelledForms says what is missing of the other ops. A pattern matches [Instruction.Unmodelled].
var unmodelledForms = []struct{ pattern, what, why string }{
	{`has no body`, "A call of a function with no body", "But `vprintf`, `malloc`, `free` and `__assertfail` work"},
	{`^textures`, "The address of a texture, sampler or surface", "A launch cannot bind one"},
	{`^%(envreg|percta|stack)`, "`%envreg`, `%perctamemory` and `%stack` registers", "The driver sets them. But `%envreg1` and `%envreg2` lead cooperative groups to the barrier of the grid"},
	{`^%pm`, "`%pm` registers", "The manual leaves them undefined"},
	{`^an offset`, "`%f1+1` on a float or vector register", "The manual gives it no meaning"},
	{`override::global_dim|kind::ti16|decompress::lut`, "Tensor copies with `.override::global_dim`; `tcgen05.mma` with `.kind::ti16` or `.decompress::lut`", "They are new for `sm_107`"},
	{`^interleaved`, "Tensor copies of interleaved tensors, and with `.im2col::w`", "The manual defines them only by pictures. The dry run goes on past them"},
	{`K of 96|absolute leading`, "`tcgen05.mma` with a K of 96", "The manual places its scale factors only by pictures"},
	{`^testp\.f`, "`testp` with no class", "`ptxas` accepts it, and emits nothing"},
}

func expectListed(t *testing.T, p *Program) {
	t.Helper()
	for _, in := range p.Code {
		if in.Unmodelled == "" || unmodelledOps()[in.Form.Op] {
			continue
		}
		listed := false
		for _, form := range unmodelledForms {
			listed = listed || regexp.MustCompile(form.pattern).MatchString(in.Unmodelled)
		}
		if !listed {
			t.Errorf("%s: the docs do not say that %s", in.View.Statement.Text(), in.Unmodelled)
		}
	}
}

var updateDocs = flag.Bool("update", false, "rewrite docs/not-modelled.md")

const unmodelledPage = `# Not modelled

A [run](run.md) that reaches one of these ends with exit code 2, and names the line. A kernel that only holds one still runs.

<!-- Written by: go test ./internal/machine -run TestDocsListWhatIsNotModelled -update -->

## Instructions

| Family | Instructions |
|---|---|
%s
## Forms and operands

| What | Remarks |
|---|---|
%s`

func TestDocsListWhatIsNotModelled(t *testing.T) {
	const path = "../../docs/not-modelled.md"
	families := map[string][]string{}
	for op := range unmodelledOps() {
		families[op.Family] = append(families[op.Family], op.Name)
	}
	var ops, forms strings.Builder
	for _, family := range slices.Sorted(maps.Keys(families)) {
		fmt.Fprintf(&ops, "| %s | `%s` |\n", family, strings.Join(slices.Sorted(slices.Values(families[family])), "`, `"))
	}
	for _, form := range unmodelledForms {
		fmt.Fprintf(&forms, "| %s | %s |\n", form.what, form.why)
	}
	docs := fmt.Sprintf(unmodelledPage, &ops, &forms)
	if *updateDocs {
		if err := os.WriteFile(path, []byte(docs), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if strings.ReplaceAll(testenv.Read(t, path), "\r\n", "\n") != docs {
		t.Errorf("%s is out of date: run this test with -update", path)
	}
}
