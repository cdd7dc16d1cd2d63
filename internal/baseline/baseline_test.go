package baseline

import (
	"strings"
	"testing"

	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

// version1 is what users have stored. It must stay readable.
const version1 = `{"version": 1, "findings": [
{"file":"a.ptx","code":"unset-register","text":"mov.u32 %r1, %r2;","count":2},
{"file":"b/é.cu","code":"unused-register","text":".reg .b32 %r<4>;","count":1}
]}
`

func written(b Baseline) string {
	var text strings.Builder
	_ = b.Write(&text)
	return text.String()
}

func TestVersion1(t *testing.T) {
	for _, text := range []string{version1, "\uFEFF" + strings.ReplaceAll(version1, "\n", "\r\n")} {
		b, err := Parse(text)
		if err != nil || written(b) != version1 {
			t.Fatalf("read as %s, %v", written(b), err)
		}
		moved := syntax.Parse("\n\tmov.u32 %r1,%r2 ;\r\n")
		unset := diag.Finding{Code: "unset-register", Span: syntax.Span{Start: 2}}
		fresh := b.New("a.ptx", moved, []diag.Finding{{Code: "other", Span: unset.Span}, unset, unset, unset})
		if len(fresh) != 2 || fresh[0].Code != "other" {
			t.Errorf("two findings of that code, and no more, should be known; new are %v", fresh)
		}
	}
}

func TestRefusals(t *testing.T) {
	for text, want := range map[string]string{
		"":                                    "no baseline",
		`{"version": 1, "name": "a package"}`: "no baseline",
		`{"version": 2, "findings": {}}`:      "needs a newer ptx-lsp",
		strings.Replace(version1, "\n{", "\n<<<<<<< HEAD\n{", 1): "line 2",
		strings.Replace(version1, ":1}", ":-1}", 1):              "finding 2 needs",
	} {
		if _, err := Parse(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v, want %s", text, err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(version1)
	f.Fuzz(func(t *testing.T, text string) {
		if b, err := Parse(text); err == nil {
			if again, err := Parse(written(b)); err != nil || written(again) != written(b) {
				t.Errorf("%s was read back as %s, %v", written(b), written(again), err)
			}
		}
	})
}
