package report

import (
	"encoding/json"
	"maps"
	"strings"
	"testing"

	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

func spanOf(text, part string) syntax.Span {
	start := strings.Index(text, part)
	return syntax.Span{Start: start, End: start + len(part)}
}

func written(t *testing.T, options Options, files ...File) (stdout, stderr string) {
	t.Helper()
	var out, errs strings.Builder
	if err := Write(&out, &errs, files, options); err != nil {
		t.Fatal(err)
	}
	return out.String(), errs.String()
}

func sample(path string, omitted int) File {
	const text = ".reg .b32 %r<2>;\r\n\t/* 漢\xe9 */ neg.s32 %r2, 1;\r\n"
	return Locate(path, syntax.Parse(text), []diag.Finding{{
		Code: "register-out-of-range", Severity: diag.Error, Span: spanOf(text, "%r2"), Message: "%r2 is outside %r<2>",
		Notes: []diag.Note{{Span: spanOf(text, "%r<2>"), Message: "declared here"}},
		Fixes: []diag.Fix{{Title: "Grow the range"}},
	}}, omitted)
}

func expect(t *testing.T, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}

func TestText(t *testing.T) {
	stdout, stderr := written(t, Options{Format: Text}, sample("a.ptx", 7))
	expect(t, stdout+stderr, `a.ptx:2:19: error: %r2 is outside %r<2> [register-out-of-range]
    2 | 	/* 漢\xe9 */ neg.s32 %r2, 1;
      | 	                     ^~~
a.ptx:1:11: note: declared here
    1 | .reg .b32 %r<2>;
      |           ^~~~~
      = fix: Grow the range
a.ptx: 7 more findings are not shown
`)
	if colored, _ := written(t, Options{Format: Text, Color: true}, sample("a.ptx", 0)); !strings.Contains(colored, "\x1b[1;31merror:\x1b[0m") {
		t.Errorf("no colour in %q", colored)
	}
}

func TestJSON(t *testing.T) {
	stdout, stderr := written(t, Options{Format: JSON}, sample("a.ptx", 7), sample("a.ptx", 0))
	const finding = `{"file":"a.ptx","line":2,"column":19,"endLine":2,"endColumn":22,` +
		`"severity":"error","code":"register-out-of-range","message":"%r2 is outside %r<2>",` +
		`"notes":[{"file":"a.ptx","line":1,"column":11,"endLine":1,"endColumn":16,"message":"declared here"}]}`
	expect(t, stdout, "[\n"+finding+",\n"+finding+"\n]\n")
	expect(t, stderr, "a.ptx: 7 more findings are not shown\n")

	clean, _ := written(t, Options{Format: JSON}, File{})
	expect(t, clean, "[]\n")
}

func TestGitHub(t *testing.T) {
	stdout, _ := written(t, Options{Format: GitHub}, sample("./a,b::c%0A\n.ptx", 0))
	expect(t, stdout, `::error file=a%2Cb%3A%3Ac%250A\n.ptx,line=2,endLine=2,col=19,endColumn=22,title=register-out-of-range::%25r2 is outside %25r<2>`+
		`%0A./a,b::c%250A\n.ptx:1: declared here`+"\n")
}

func TestSARIF(t *testing.T) {
	stdout, _ := written(t, Options{Format: SARIF}, sample("dir/a #é.ptx", 0), sample("b.ptx", 0))
	type location struct {
		PhysicalLocation struct {
			ArtifactLocation struct{ URI string }
			Region           struct{ StartLine, StartColumn, EndColumn int }
		}
	}
	var log struct {
		Version string
		Runs    []struct {
			Tool struct {
				Driver struct {
					Rules []struct{ ShortDescription, FullDescription struct{ Text string } }
				}
			}
			Results []struct {
				RuleID, Level               string
				Locations, RelatedLocations []location
			}
		}
	}
	if err := json.Unmarshal([]byte(stdout), &log); err != nil || log.Version != "2.1.0" || len(log.Runs) != 1 {
		t.Fatalf("%v in %s", err, stdout)
	}
	rules, results := log.Runs[0].Tool.Driver.Rules, log.Runs[0].Results
	if len(rules) != 1 || rules[0].ShortDescription.Text == "" || rules[0].FullDescription.Text == "" || len(results) != 2 {
		t.Fatalf("rules %+v, results %+v", rules, results)
	}
	first, at := results[0], results[0].Locations[0].PhysicalLocation
	expect(t, first.RuleID+" "+first.Level+" "+at.ArtifactLocation.URI, "register-out-of-range error dir/a%20%23%C3%A9.ptx")
	if at.Region.StartLine != 2 || at.Region.StartColumn != 19 || at.Region.EndColumn != 22 || first.RelatedLocations[0].PhysicalLocation.Region.StartLine != 1 {
		t.Errorf("the places are %+v", first)
	}
}

func TestSARIFMessagesAndFingerprints(t *testing.T) {
	type result struct {
		Message             struct{ Text string }
		PartialFingerprints map[string]string
	}
	results := func(text string) []result {
		finding := *diag.New(diag.Error, "syntax-error", spanOf(text, "a"), "{0} [a](1)").Note(syntax.Span{}, "see [b]")
		stdout, _ := written(t, Options{Format: SARIF}, Locate("a.ptx", syntax.Parse(text), []diag.Finding{finding, finding}, 0))
		var log struct{ Runs []struct{ Results []result } }
		if err := json.Unmarshal([]byte(stdout), &log); err != nil {
			t.Fatal(err)
		}
		return log.Runs[0].Results
	}
	first, moved, changed := results("a b;"), results("\n\n\ta  b;"), results("a c;")
	expect(t, first[0].Message.Text, "{{0}} [a\\](1)\n[see \\[b\\]](1)")
	same := func(a, b result) bool { return maps.Equal(a.PartialFingerprints, b.PartialFingerprints) }
	if !same(first[0], moved[0]) || same(first[0], first[1]) || same(first[0], changed[0]) {
		t.Errorf("the fingerprints are %v, then %v and %v", first, moved, changed)
	}
}

func TestNothingInAFileReachesTheTerminalRaw(t *testing.T) {
	const hostile = "\x1b[2J\a\u009b\u202e\x7f\x00"
	text := "::error::" + hostile + " here"
	file := Locate(hostile, syntax.Parse(text), []diag.Finding{{Severity: diag.Hint, Span: spanOf(text, "here"), Message: "\r\n::stop" + hostile}}, 1)
	for _, format := range []Format{Text, GitHub} {
		stdout, stderr := written(t, Options{Format: format}, file)
		if output := "\n" + stdout + stderr; strings.ContainsAny(output, "\x1b\a\u009b\u202e\x7f\x00\r") ||
			strings.Contains(output, "\n::error") || strings.Contains(output, "\n::stop") {
			t.Errorf("%s: %q", format, output)
		}
	}
}

func TestLongLinesAreClipped(t *testing.T) {
	padding := strings.Repeat("é", 100_000)
	text := padding + " here " + padding
	stdout, _ := written(t, Options{Format: Text}, Locate("a", syntax.Parse(text), []diag.Finding{{Severity: diag.Error, Span: spanOf(text, "here")}}, 0))
	lines := strings.Split(stdout, "\n")
	source := []rune(lines[1])
	if len(stdout) > 600 || !strings.HasPrefix(lines[0], "a:1:100002:") || strings.Count(lines[1], "...") != 2 || strings.Contains(lines[1], `\x`) ||
		!strings.HasPrefix(string(source[strings.Index(lines[2], "^"):]), "here") {
		t.Errorf("got:\n%.1000s", stdout)
	}
}
