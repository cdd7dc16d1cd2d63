package syntax_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/ptx-lsp/ptx-lsp/internal/testenv"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

func TestModulesLieBetweenBanners(t *testing.T) {
	dump := testenv.Read(t, "../testdata/cuobjdump.ptx")
	for _, text := range []string{dump, strings.ReplaceAll(dump, "\n", "\r\n")} {
		file := syntax.Parse(text)
		var targets []string
		for _, module := range file.Modules() {
			target := module.Chunk(0).First().Next()
			targets = append(targets, target.Text())
			at := target.Span().Start
			if line, _ := module.Position(at); line != strings.Count(text[:at], "\n") || module.Line(line) != target.Text() {
				t.Errorf("%s is said to be on line %d", target.Text(), line)
			}
			if span := module.Span(); module.Text() != text[span.Start:span.End] || module.Edit(at, at, " ").Span().Start != span.Start {
				t.Errorf("the module of %s has lost its place", target.Text())
			}
		}
		if !slices.Equal(targets, []string{".target sm_80", ".target sm_90", ".target sm_90"}) {
			t.Errorf("the modules have %q", targets)
		}
		for statement := range file.Statements() {
			if statement.Broken() {
				t.Errorf("%q is broken", statement.Text())
			}
		}
	}
}

func TestOnlyABannerStartsAModule(t *testing.T) {
	const banner = "Fatbin ptx code:\n================\narch = sm_80\n"
	for between, want := range map[string]int{
		banner:                     2,
		"add.s32 %r1,\n" + banner:  2,
		"/*\n" + banner + "*/":     1,
		"Fatbin:\nmember:\n":       1,
		"Fatbin ptx code:\nret;\n": 1,
	} {
		if got := len(syntax.Parse(".version 8.0\n" + between + "\n.version 8.0\n").Modules()); got != want {
			t.Errorf("%q gives %d modules", between, got)
		}
	}
}
