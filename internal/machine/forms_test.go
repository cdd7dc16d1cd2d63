package machine

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/ptx-lsp/ptx-lsp/index"
	"github.com/ptx-lsp/ptx-lsp/internal/sem"
	"github.com/ptx-lsp/ptx-lsp/internal/testenv"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

func moduleOf(text string) *sem.Module {
	return sem.NewModule(index.Build(syntax.Parse(text)), sem.Options{})
}

// The operands are senseless, so a run may well find a fault. It must not break the machine.
func TestEveryFormThatPtxasAcceptsRuns(t *testing.T) {
	prelude := testenv.Read(t, "../../testdata/forms/prelude.ptx")
	for i, line := range strings.Split(strings.TrimSpace(testenv.Read(t, "../../testdata/forms/forms.tsv")), "\n") {
		fields := strings.Split(line, "\t")
		version, target, verdict, statement := fields[1], fields[2], fields[3], fields[5]
		if verdict != "accept" {
			continue
		}
		module := moduleOf(strings.NewReplacer("{version}", version, "{target}", target, "{body}", setRegisters(statement)+statement).Replace(prelude))
		kernel, _ := module.Function("kern")
		p, err := Load(t.Context(), module, kernel)
		if err != nil {
			t.Errorf("%s: %v", statement, err)
			continue
		}
		expectListed(t, p)
		values := bytes.Repeat([]byte{byte(-(i % 2))}, 128)
		launch := Launch{Grid: sem.Extent{1, 1, 1}, Block: sem.Extent{32, 1, 1}, Arguments: [][]byte{values[:8], values[:4], values}}
		if err := p.Run(t.Context(), NewMemory(p), launch, Options{MaxSteps: 500}).Incomplete; isInternal(err) {
			t.Errorf("%s: %v", statement, err)
		}
	}
}

func isInternal(err error) bool {
	var limit *Limit
	return errors.As(err, &limit) && limit.At == syntax.Span{}
}

var registerName = regexp.MustCompile(`(\[?)(%(?:p|[rus][bsd]?|h|fd?)\d+)\b`)

// setRegisters returns code that gives a value to each register of a statement: an address
// to the base of one, and to the others the bytes of a parameter.
func setRegisters(statement string) string {
	var code strings.Builder
	for _, match := range registerName.FindAllStringSubmatch(statement, -1) {
		isBase, name, bits := match[1] != "", match[2], 32
		switch prefix := strings.TrimRight(name, "0123456789"); {
		case prefix == "%p":
			fmt.Fprintf(&code, "mov.pred %s, 1;\n", name)
			continue
		case prefix == "%h":
			bits = 16
		case len(prefix) == 3:
			bits = map[byte]int{'b': 8, 's': 16, 'd': 64}[prefix[2]]
		}
		switch {
		case !isBase || bits < 32:
			fmt.Fprintf(&code, "ld.param.b%d %s, [kbuf];\n", bits, name)
		case bits == 32:
			fmt.Fprintf(&code, "mov.b32 %s, sbuf;\n", name)
		default:
			fmt.Fprintf(&code, "mov.b64 %s, gbuf;\n", name)
		}
	}
	return code.String()
}

func TestTheCorpusDecodes(t *testing.T) {
	kernels := 0
	for _, path := range testenv.ValidFiles(t) {
		module := moduleOf(testenv.Read(t, path))
		for f := range module.Functions() {
			if !f.IsKernel() || !f.HasBody() {
				continue
			}
			switch p, err := Load(t.Context(), module, f); {
			case err == nil:
				kernels++
				expectListed(t, p)
			case !strings.Contains(err.Error(), "that a .shared variable can have"): // one asks for 32 MB
				t.Errorf("%s: %s: %v", path, f.Name(), err)
			}
		}
	}
	t.Logf("%d kernels", kernels)
}
