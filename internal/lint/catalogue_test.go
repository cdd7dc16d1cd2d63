package lint_test

import (
	"cmp"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/ptx-lsp/ptx-lsp/internal/config"
	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/lint"
	"github.com/ptx-lsp/ptx-lsp/internal/testenv"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

var updateDocs = flag.Bool("update", false, "rewrite docs/diagnostics.md")

// toolsPage holds the codes that no text can draw.
const toolsPage = "tools.md"

func exampleFindings(t *testing.T, language, text string) []diag.Finding {
	t.Helper()
	source := lint.NewSource(syntax.Parse(text), map[string]lint.Language{"ptx": lint.PTX, "cuda": lint.CPP, "python": lint.Python, "rust": lint.Rust}[language], config.Config{})
	findings, _, err := source.AllFindings(t.Context(), lint.Query{})
	if err != nil {
		t.Fatal(err)
	}
	return findings
}

func withCode(findings []diag.Finding, code diag.Code) []diag.Finding {
	return slices.DeleteFunc(slices.Clone(findings), func(f diag.Finding) bool { return f.Code != code })
}

func countErrors(findings []diag.Finding) int {
	return len(slices.DeleteFunc(slices.Clone(findings), func(f diag.Finding) bool { return f.Severity != diag.Error }))
}

func TestCatalogueExamples(t *testing.T) {
	for _, entry := range diag.Catalogue() {
		if entry.Page == toolsPage {
			continue
		}
		t.Run(string(entry.Code), func(t *testing.T) {
			right := exampleFindings(t, entry.Right.Language, wholeFile(entry.Right))
			if entry.Right.Text == "" || countErrors(right)+len(withCode(right, entry.Code)) > 0 {
				t.Errorf("the right example is missing or draws %v", right)
			}
			text := wholeFile(entry.Wrong)
			wrong := exampleFindings(t, entry.Wrong.Language, text)
			drawn := withCode(wrong, entry.Code)
			if len(drawn) == 0 {
				t.Fatalf("the wrong example draws only %v", wrong)
			}
			for _, fix := range drawn[0].Fixes {
				fixed := exampleFindings(t, entry.Wrong.Language, diag.Apply(text, fix.Edits))
				if len(withCode(fixed, entry.Code)) >= len(drawn) || countErrors(fixed) > countErrors(wrong) {
					t.Errorf("%q leaves %v", fix.Title, fixed)
				}
			}
		})
	}
}

func TestEveryCodeHasOneEntry(t *testing.T) {
	entries := map[diag.Code]int{}
	for _, entry := range diag.Catalogue() {
		entries[entry.Code]++
	}
	declaration := regexp.MustCompile(`(?:diag\.Code = |\t\w+ +Code = |Code: |errorf\(|&Error\{)"([a-z-]+)"`)
	declaredIn := map[string]string{}
	err := filepath.WalkDir("../..", func(path string, file fs.DirEntry, err error) error {
		if file != nil && file.Name() == "node_modules" {
			return fs.SkipDir
		}
		if strings.HasSuffix(path, ".go") && !strings.HasSuffix(path, "_test.go") {
			for _, match := range declaration.FindAllStringSubmatch(testenv.Read(t, path), -1) {
				if entries[diag.Code(match[1])] != 1 {
					t.Errorf("%s: %s has %d entries in the catalogue", path, match[1], entries[diag.Code(match[1])])
				}
				if !strings.Contains(match[0], "Code =") {
					continue
				}
				if other, ok := declaredIn[match[1]]; ok {
					t.Errorf("%s and %s both declare %s: move it to package diag", other, path, match[1])
				}
				declaredIn[match[1]] = path
			}
		}
		return err
	})
	if err != nil || len(declaredIn) == 0 {
		t.Fatalf("found %d codes: %v", len(declaredIn), err)
	}
}

const docsIntroduction = `# Diagnostics

Every finding has a code. ` + "`ptx-lsp explain CODE`" + ` prints its entry, with a wrong and a right example. [Configuration](configuration.md) shows how to change the level of a code or silence one line.

An error is code that ` + "`ptxas`" + ` or ` + "`nvcc`" + ` rejects. A warning assembles, and is likely to misbehave. The level below is that of the entry's example.

<!-- Written by: go test ./internal/lint -run TestDocsListEveryCode -update -->
`

func TestDocsListEveryCode(t *testing.T) {
	const path = "../../docs/diagnostics.md"
	docs, page := docsIntroduction, ""
	for _, entry := range diag.Catalogue() {
		link := "../internal/diag/codes/" + entry.Page
		if entry.Page != page {
			page = entry.Page
			title, _, _ := strings.Cut(testenv.Read(t, "../diag/codes/"+page), "\n")
			docs += fmt.Sprintf("\n#%s\n\n| Code | Level | Meaning |\n|---|---|---|\n", strings.TrimSpace(title))
		}
		level := cmp.Or(map[diag.Code]diag.Severity{"register-spill": diag.Info}[entry.Code], diag.Error)
		if drawn := withCode(exampleFindings(t, entry.Wrong.Language, wholeFile(entry.Wrong)), entry.Code); len(drawn) > 0 {
			level = drawn[0].Severity
		}
		docs += fmt.Sprintf("| [`%s`](%s#%[1]s) | %[3]s | %s |\n", entry.Code, link, level, strings.ReplaceAll(entry.Summary, "|", `\|`))
	}
	if *updateDocs {
		if err := os.WriteFile(path, []byte(docs), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if strings.ReplaceAll(testenv.Read(t, path), "\r\n", "\n") != docs {
		t.Errorf("%s is out of date: run this test with -update", path)
	}
}

var (
	hasHeader   = regexp.MustCompile(`(?m)^\W*\.(version|target) `)
	hasFunction = regexp.MustCompile(`\.(entry|func|section)\b`)
)

// wholeFile completes an example. PTX without .version and .target gets a header
// for PTX 8.6 on sm_90a, and, if it has no function either, a kernel around it.
func wholeFile(e diag.Example) string {
	const header = ".version 8.6\n.target sm_90a\n.address_size 64\n"
	switch {
	case e.Language != "ptx" || hasHeader.MatchString(e.Text):
		return e.Text
	case hasFunction.MatchString(e.Text):
		return header + e.Text
	default:
		return header + ".visible .entry example()\n{\n" + e.Text + "ret;\n}\n"
	}
}
