package isa

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// These say what each form does, or hold the rules that rows name, so they may ask for a modifier by its word.
var definers = []string{"isa", "eval", "layout", "machine", "check"}

func TestOnlyDefinersNameModifiers(t *testing.T) {
	taken := map[string]bool{}
	for _, name := range OpNames() {
		for _, word := range LookupOp(name).Modifiers() {
			taken[word] = true
		}
	}
	files := token.NewFileSet()
	err := filepath.WalkDir("..", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(path) != ".go" || strings.HasSuffix(path, "_test.go") {
			return err
		}
		file, err := parser.ParseFile(files, path, nil, parser.SkipObjectResolution)
		if err != nil {
			return err
		}
		for n := range ast.Preorder(file) {
			switch word, ok := wordAskedFor(n); {
			case ok && !slices.Contains(definers, file.Name.Name):
				t.Errorf("%s: ask for a trait, not for .%s", files.Position(n.Pos()), word)
			case ok && !taken[word]:
				t.Errorf("%s: no op takes .%s", files.Position(n.Pos()), word)
			}
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}

// wordAskedFor reads x.Has("word").
func wordAskedFor(n ast.Node) (string, bool) {
	call, ok := n.(*ast.CallExpr)
	if !ok || len(call.Args) != 1 {
		return "", false
	}
	method, isMethod := call.Fun.(*ast.SelectorExpr)
	literal, isLiteral := call.Args[0].(*ast.BasicLit)
	if !isMethod || !isLiteral || method.Sel.Name != "Has" {
		return "", false
	}
	word, err := strconv.Unquote(literal.Value)
	return word, err == nil
}

func TestTraits(t *testing.T) {
	for opcode, want := range map[string]Traits{
		"add.s32": 0, "add.sat.s32": Clamps, "ldu.global.u32": ReadOnly, "ld.global.nc.u32": ReadOnly,
		"atom.cas.b32": Compares, "griddepcontrol.wait": AwaitsGrids, "griddepcontrol.launch_dependents": 0,
		"fence.proxy.async": AsyncProxy, "fence.proxy.alias": 0,
		"cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes.multicast::cluster": CountsBytes | Multicast,
	} {
		if got := Lookup(opcode).Matches[0].traits; got != want {
			t.Errorf("%s has %b, want %b", opcode, got, want)
		}
	}
	if m := Lookup("tcgen05.mma.cta_group::2.kind::tf32").Matches[0]; m.CTAGroup != 2 || m.MmaKind != "tf32" {
		t.Errorf("group %d, kind %q", m.CTAGroup, m.MmaKind)
	}
}
