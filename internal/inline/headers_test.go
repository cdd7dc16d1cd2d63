package inline

import (
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/testenv"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

type headerFile struct{ path, text string }

// headersIn returns the files of all hosts below dir that may hold PTX.
func headersIn(t testing.TB, dir string) []headerFile {
	t.Helper()
	var headers []headerFile
	err := fs.WalkDir(os.DirFS(dir), ".", func(path string, entry fs.DirEntry, err error) error {
		if _, isSource := scanners[filepath.Ext(path)]; err == nil && !entry.IsDir() && isSource {
			headers = append(headers, headerFile{path, testenv.Read(t, filepath.Join(dir, path))})
		}
		return err
	})
	if err != nil || len(headers) == 0 {
		t.Fatalf("found %d headers in %s: %v", len(headers), dir, err)
	}
	return headers
}

func (h headerFile) check() *Document {
	return Check(syntax.Parse(h.text), scanners[filepath.Ext(h.path)], Options{})
}

func coverageOf(headers []headerFile) (total Coverage) {
	for _, h := range headers {
		c := h.check().Coverage()
		total = Coverage{total.Full + c.Full, total.Partly + c.Partly, total.Not + c.Not}
	}
	return total
}

func TestCCCLDrawsNoError(t *testing.T) {
	headers := headersIn(t, testenv.Dir(t, "PTX_CCCL"))
	for _, h := range headers {
		errors := slices.DeleteFunc(h.check().all(), func(f diag.Finding) bool { return f.Severity != diag.Error })
		if len(errors) > 0 {
			t.Errorf("%s: %q", h.path, render(h.text, errors))
		}
	}
	if c := coverageOf(headers); c.Full*100 < (c.Full+c.Partly+c.Not)*98 {
		t.Errorf("the silence means little, with a coverage of %+v", c)
	}
}

// TestPlantedModifiersAreFound picks its places with patterns of its own, so that a statement
// which the scanner overlooks counts as a miss.
func TestPlantedModifiersAreFound(t *testing.T) {
	headers := headersIn(t, filepath.Join(testenv.Dir(t, "PTX_CCCL"), "cuda", "__ptx", "instructions", "generated"))
	statement := regexp.MustCompile(`(?s)\basm(?: volatile)?\s*\((?:\s*"(?:\\.|[^"\\])*")+`)
	commentOrModifier := regexp.MustCompile(`//[^"]*|\.[A-Za-z]\w+`)
	random := rand.New(rand.NewPCG(6, 6))
	const plantings = 1000
	found := 0
	for planted := 0; planted < plantings; {
		h := headers[random.IntN(len(headers))]
		statements := statement.FindAllStringIndex(h.text, -1)
		s := statements[random.IntN(len(statements))]
		modifiers := slices.DeleteFunc(commentOrModifier.FindAllStringIndex(h.text[s[0]:s[1]], -1), func(m []int) bool { return h.text[s[0]+m[0]] == '/' })
		if len(modifiers) == 0 {
			continue
		}
		m := modifiers[random.IntN(len(modifiers))]
		at := s[0] + m[0] + 1 + random.IntN(m[1]-m[0]-1)
		text := h.text[:at] + string("jkq"[random.IntN(3)]) + h.text[at+random.IntN(2):]
		if text == h.text {
			continue
		}
		if planted++; slices.ContainsFunc(checkCPP(text, Options{}).all(), func(f diag.Finding) bool {
			return f.Severity == diag.Error && s[0] <= f.Span.Start && f.Span.Start <= s[1]
		}) {
			found++
		} else {
			t.Logf("missed in %s: %s", h.path, text[s[0]:s[1]])
		}
	}
	if t.Logf("found %d of %d", found, plantings); found*100 < plantings*98 {
		t.Fail()
	}
}

// TestSurvey prints the coverage of any code base by extension, for docs/inline-asm.md.
func TestSurvey(t *testing.T) {
	byExtension := map[string][]headerFile{}
	for _, h := range headersIn(t, testenv.Dir(t, "PTX_SURVEY")) {
		byExtension[filepath.Ext(h.path)] = append(byExtension[filepath.Ext(h.path)], h)
	}
	checked := 0
	for _, extension := range slices.Sorted(maps.Keys(byExtension)) {
		c := coverageOf(byExtension[extension])
		checked += c.Full
		t.Logf("%q: %+v", extension, c)
	}
	if checked == 0 {
		t.Error("no site was checked")
	}
}
