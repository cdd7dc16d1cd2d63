package main

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/internal/testenv"
)

// recorded returns the verdicts in testdata, by file name.
func recorded(t *testing.T) map[string][]*probe {
	t.Helper()
	paths, err := filepath.Glob("testdata/*.tsv")
	if err != nil {
		t.Fatal(err)
	}
	byFamily := map[string][]*probe{}
	for _, path := range paths {
		if byFamily[strings.TrimSuffix(filepath.Base(path), ".tsv")], err = readProbes(path); err != nil {
			t.Fatal(err)
		}
	}
	return byFamily
}

func TestRecordedVerdicts(t *testing.T) {
	byFamily := recorded(t)
	for family, probes := range byFamily {
		for _, p := range probes {
			if kind, message := p.disagreement(); kind != "" {
				t.Errorf("%s: %s: %s %s %s  %s", family, kind, p.platform.Version, p.platform.Target, p.statement, message)
			}
		}
	}
	probed := platformsWithin(isa.Gate{}, isa.NewestProbedVersion).all
	for _, name := range isa.OpNames() {
		op := isa.LookupOp(name)
		accepts := func(p *probe) bool { return p.verdict != rejected && p.opName() == name }
		if slices.ContainsFunc(probed, op.ExistsOn) && !slices.ContainsFunc(byFamily[op.Family], accepts) {
			t.Errorf("no accepted statement is recorded for %s; run go run ./internal/oracle -record -ops %s", name, op.Family)
		}
	}
}

// Every message is whole, and every fix removes the finding that offers it.
func TestMessagesAndFixesOfRecordedMistakes(t *testing.T) {
	for _, probes := range recorded(t) {
		for _, p := range probes {
			text, findings := p.findings()
			for _, f := range findings {
				if f.Message == "" || strings.Contains(f.Message, "%!") || strings.Contains(f.Message, "  ") || f.Message[0] == ' ' {
					t.Errorf("%s: garbled message %q", p.statement, f.Message)
				}
				for _, fix := range f.Fixes {
					same := func(left diag.Finding) bool { return left.Message == f.Message }
					if slices.ContainsFunc(findingsIn(diag.Apply(text, fix.Edits)), same) {
						t.Errorf("%s: %q leaves: %s", p.statement, fix.Title, f.Message)
					}
				}
			}
		}
	}
}

// Completion must offer each modifier of a statement that ptxas accepts.
func TestAcceptedSpellingsCanBeCompleted(t *testing.T) {
	for _, probes := range recorded(t) {
		for i, p := range probes {
			opcode, _, _ := strings.Cut(strings.TrimSuffix(p.statement, ";"), " ")
			s := isa.Lookup(opcode)
			if p.verdict == rejected || s.Op == nil || s.Modifiers == nil || i%4 != 0 || s.Matches != nil && s.Matches[0].Form.Quirk {
				continue
			}
			next := s.Modifiers[i%len(s.Modifiers)]
			before := opcode[:next.Offset]
			needless := isa.Lookup(before).Has(next.Word) || !slices.Contains(s.Op.Modifiers(), next.Word)
			if !needless && !slices.Contains(isa.NextModifiers(before, p.platform), next.Word) {
				t.Errorf("%s does not offer .%s, but ptxas accepts %s", before, next.Word, opcode)
			}
		}
	}
}

func TestLabelling(t *testing.T) {
	ptxas := testenv.Program(t, "ptxas")
	target, _ := isa.ParseTarget("sm_75")
	want := map[string]string{
		"add.u32 %r1, %r2, 1;":   accepted,
		"add.u32 %r1, %rd2, 1;":  rejected,
		"add.u32 %r1, %r2, 1u;":  rejected, // fatal, so it hides the rest of a batch
		"mov.f32 %f1, fn0;":      warned,
		"add.u32 %r1, %r2, %no;": rejected,
	}
	var probes []*probe
	for statement := range want {
		probes = append(probes, &probe{platform: isa.Platform{Version: 70, Target: target}, statement: statement})
	}
	if err := label(t.Context(), ptxas, probes); err != nil {
		t.Fatal(err)
	}
	for _, p := range probes {
		if p.verdict != want[p.statement] {
			t.Errorf("%s: verdict is %s, want %s", p.statement, p.verdict, want[p.statement])
		}
	}
}
