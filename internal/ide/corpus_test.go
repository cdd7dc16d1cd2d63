package ide_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/ide"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/internal/testenv"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

// namesIn returns the Name nodes of the statements that wanted admits.
func namesIn(doc ide.Document, wanted func(statement syntax.Node) bool) (names []syntax.Node) {
	for statement := range doc.Index.File().Statements() {
		for n := range statement.Walk() {
			if n.Kind() == syntax.Name && wanted(statement) {
				names = append(names, n)
			}
		}
	}
	return names
}

func isInstruction(statement syntax.Node) bool { return statement.Kind() == syntax.Instruction }

// A name left behind would be undeclared, and one too many a duplicate, so ptxas would object.
func TestRenamedCorpusStillAssembles(t *testing.T) {
	paths, ptxas := testenv.ValidFiles(t), testenv.Program(t, "ptxas")
	random, renamed := rand.New(rand.NewPCG(1, 2)), 0
	for _, path := range paths {
		text := testenv.Read(t, path)
		if len(text) > 50<<10 {
			continue
		}
		edited, count := renameAtRandom(t, random, text, 12, "")
		if _, err := assemble(t, ptxas, "compute_", edited); err != nil {
			if _, before := assemble(t, ptxas, "compute_", text); before == nil {
				t.Errorf("%s: %v", path, err)
			}
		} else {
			renamed += count
		}
	}
	if renamed < 1000 {
		t.Errorf("only %d renamings were checked", renamed)
	}
	t.Logf("%d renamings", renamed)
}

// The names of registers do not reach the machine code.
func TestRenamingLeavesTheMachineCode(t *testing.T) {
	corpus, ptxas := testenv.Corpus(t), testenv.Program(t, "ptxas")
	for _, name := range []string{"nvcc13_calls_sm75_plain", "nvcc13_wmma_mma_sm75_plain", "tinygrad_softmax_sm80"} {
		text := testenv.Read(t, filepath.Join(corpus, "valid", "compiled", name+".ptx"))
		edited, count := renameAtRandom(t, rand.New(rand.NewPCG(3, 4)), text, 60, "%")
		before, err := assemble(t, ptxas, "sm_", text)
		after, errAfter := assemble(t, ptxas, "sm_", edited)
		if err != nil || errAfter != nil || count == 0 || !slices.Equal(before, after) {
			t.Errorf("%s after %d renamings: %v, %v, the same: %t", name, count, err, errAfter, slices.Equal(before, after))
		}
	}
}

func renameAtRandom(t *testing.T, random *rand.Rand, text string, tries int, prefix string) (_ string, count int) {
	for try := range tries {
		doc := open(text)
		// Every other name is a declaration, or those would hardly ever be drawn.
		names := namesIn(doc, func(statement syntax.Node) bool { return isInstruction(statement) == (try%2 == 0) })
		if len(names) == 0 {
			continue
		}
		name := names[random.IntN(len(names))]
		offset := name.Span().Start
		_, declared := doc.Definition(offset)
		if linkage, linked := doc.LinkageAt(offset); !declared || linked && !linkage.Defined || !strings.HasPrefix(name.Text(), prefix) {
			continue
		}
		edits, err := doc.Rename(t.Context(), offset, fmt.Sprintf("renamed%d_", try))
		if err != nil {
			t.Errorf("%s: %v", name.Text(), err)
		}
		text, count = diag.Apply(text, edits), count+1
	}
	return text, count
}

func assemble(t *testing.T, ptxas, kind, text string) (cubin []byte, _ error) {
	target := open(text).Platform.Target
	architecture := "75" // The oldest that ptxas still knows.
	if target.Number() > 75 {
		architecture = strings.TrimPrefix(target.String(), "sm_")
	}
	command := exec.CommandContext(t.Context(), ptxas, "-arch", kind+architecture, "-o", "out", "in.ptx")
	command.Dir = t.TempDir()
	if err := os.WriteFile(filepath.Join(command.Dir, "in.ptx"), []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	if output, err := command.CombinedOutput(); err != nil {
		return nil, fmt.Errorf("%w: %.500s", err, output)
	}
	if kind == "compute_" {
		return nil, nil
	}
	return os.ReadFile(filepath.Join(command.Dir, "out"))
}

func TestFeaturesAtRandomPlacesOfTheCorpus(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for _, path := range testenv.ValidFiles(t) {
		doc := open(testenv.Read(t, path))
		if length := doc.Index.File().Len(); length < 128<<10 { // Highlights reach no further.
			inspectWhole(t, doc)
			for range 20 {
				inspectAt(t, doc, random.IntN(length))
			}
		}
	}
}

// Whatever real code has at some place, completion must offer there.
func TestCompletionOffersWhatTheCorpusWrites(t *testing.T) {
	seen, checked := map[string]bool{}, 0
	for _, path := range testenv.ValidFiles(t) {
		doc := open(testenv.Read(t, path))
		expect := func(statement syntax.Node, word string, cursor int) {
			checked++
			if !slices.ContainsFunc(doc.Complete(cursor).Items, func(item ide.Item) bool { return item.Label == word }) {
				t.Errorf("%s: %s is not offered in %.200s", filepath.Base(path), word, statement.Text())
			}
		}
		for statement := range doc.Index.File().Statements() {
			opcode := statement.Child(syntax.Opcode)
			if seen[opcode.Text()] {
				continue
			}
			seen[opcode.Text()] = true
			op := isa.Lookup(opcode.Text()).Op
			for word := range opcode.Words() {
				if !op.Hides(word.Text[1:]) {
					expect(statement, word.Text, word.Span.End)
				}
			}
			for n := range statement.Walk() {
				if _, declared := doc.Definition(n.Span().Start); n.Kind() == syntax.Name && declared {
					expect(statement, n.Text(), n.Span().End)
				}
			}
		}
	}
	t.Logf("%d words", checked)
}
