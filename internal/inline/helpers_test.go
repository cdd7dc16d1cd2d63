package inline

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/ptx-lsp/ptx-lsp/internal/check"
	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/inline/cxx"
	"github.com/ptx-lsp/ptx-lsp/internal/inline/host"
	"github.com/ptx-lsp/ptx-lsp/internal/inline/python"
	"github.com/ptx-lsp/ptx-lsp/internal/inline/rust"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

// A testCase is the body of a device function, with «» around the place of its one finding.
type testCase struct {
	body    string
	code    diag.Code // empty if there must be no finding
	message string    // a part of it
	fixed   string    // a part of the text after the first fix, which must remove the finding
}

const functionHead = `template <int N> __device__ void f(unsigned &r, unsigned &s, unsigned x, unsigned y,
    float &a, unsigned long long &w, unsigned short h, unsigned *p) {
`

var scanners = map[string]host.Scanner{
	"": cxx.Scan, ".h": cxx.Scan, ".hpp": cxx.Scan, ".cu": cxx.Scan, ".cuh": cxx.Scan, ".inl": cxx.Scan, ".impl": cxx.Scan, ".cl": cxx.Scan,
	".py": python.Scan, ".rs": rust.Scan,
}

// runHostCases is runCases for bodies that are whole files.
func runHostCases(t *testing.T, scan host.Scanner, severity diag.Severity, cases []testCase) {
	t.Helper()
	for _, c := range cases {
		expectIn(t, scan, c.body, Options{}, severity, c)
		if c.fixed = strings.ReplaceAll(c.fixed, "\n", "\r\n"); c.code == "" {
			requireChecked(t, scan, c.body)
		}
		expectIn(t, scan, "\uFEFF"+strings.ReplaceAll(c.body, "\n", "\r\n"), Options{}, severity, c)
	}
}

// requireChecked keeps a correct case from passing because the scanner overlooks it.
func requireChecked(t *testing.T, scan host.Scanner, text string) {
	t.Helper()
	if c := Check(syntax.Parse(text), scan, Options{}).Coverage(); c.Full+c.Partly == 0 {
		t.Errorf("%s\nno site is checked", text)
	}
}

func requireLeftAlone(t *testing.T, scan host.Scanner, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if findings := Check(syntax.Parse(text), scan, Options{}).all(); len(findings) > 0 {
			t.Errorf("%s\nwant nothing, got %q", text, render(text, findings))
		}
	}
}

func checkCPP(text string, options Options) *Document {
	return Check(syntax.Parse(text), cxx.Scan, options)
}

func (d *Document) all() []diag.Finding {
	findings, _ := d.Findings(check.Query{})
	return findings
}

func inFunction(body string) string { return functionHead + body + "\n}\n" }

func unmark(marked string) (string, syntax.Span) {
	before, rest, _ := strings.Cut(marked, "«")
	inside, after, _ := strings.Cut(rest, "»")
	return before + inside + after, syntax.Span{Start: len(before), End: len(before) + len(inside)}
}

func render(text string, findings []diag.Finding) []string {
	var lines []string
	for _, f := range findings {
		lines = append(lines, fmt.Sprintf("%s %s at %q: %s", f.Severity, f.Code, text[f.Span.Start:f.Span.End], f.Message))
	}
	return lines
}

// runCases checks each case as it is written, and as a file with a BOM and CRLF.
func runCases(t *testing.T, severity diag.Severity, cases []testCase) {
	t.Helper()
	for _, c := range cases {
		marked := inFunction(c.body)
		expect(t, marked, Options{}, severity, c)
		expect(t, "\uFEFF"+strings.ReplaceAll(marked, "\n", "\r\n"), Options{}, severity, c)
	}
}

// expect ignores hints unless it is asked for one.
func expect(t *testing.T, marked string, options Options, severity diag.Severity, c testCase) {
	t.Helper()
	expectIn(t, cxx.Scan, marked, options, severity, c)
}

func expectIn(t *testing.T, scan host.Scanner, marked string, options Options, severity diag.Severity, c testCase) {
	t.Helper()
	check := func(text string) []diag.Finding {
		return slices.DeleteFunc(Check(syntax.Parse(text), scan, options).all(), func(f diag.Finding) bool { return f.Severity > max(severity, diag.Warning) })
	}
	text, span := unmark(marked)
	findings := check(text)
	if c.code == "" {
		if len(findings) > 0 {
			t.Errorf("%s\nwant nothing, got %q", c.body, render(text, findings))
		}
		return
	}
	if len(findings) != 1 || findings[0].Code != c.code || findings[0].Severity != severity ||
		findings[0].Span != span || !strings.Contains(findings[0].Message, c.message) {
		t.Errorf("%s\nwant %s %s with %q, got %q", c.body, severity, c.code, c.message, render(text, findings))
		return
	}
	if fixes := findings[0].Fixes; c.fixed != "" {
		if len(fixes) == 0 {
			t.Errorf("%s\nno fix", c.body)
			return
		}
		fixed := diag.Apply(text, fixes[0].Edits)
		if left := check(fixed); !strings.Contains(fixed, c.fixed) || len(left) > 0 {
			t.Errorf("%s\nthe fix gives %s\nwith %q", c.body, fixed, render(fixed, left))
		}
	}
}
