package server

import (
	"bufio"
	"cmp"
	"io"
	"math"
	"slices"
	"strings"
	"testing"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"
	"go.uber.org/zap"

	"github.com/ptx-lsp/ptx-lsp/internal/config"
	"github.com/ptx-lsp/ptx-lsp/internal/lint"
	"github.com/ptx-lsp/ptx-lsp/internal/lsptest"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

// FuzzEveryRequestAtEveryPosition has a seed for each position of some broken
// texts. It calls the handlers without dispatch, which would turn a panic into an error.
func FuzzEveryRequestAtEveryPosition(f *testing.F) {
	addEveryPosition := func(text string, isCPP bool) {
		for cursor := range text + " " {
			f.Add(text[:cursor], text[cursor:], isCPP)
		}
	}
	for _, ptx := range []string{
		"",
		".version 8.\n.target sm_\n.entry k(.param .u64 , {\n.reg .b32 %r<;\n@%p bra\nld.global. %r1, [%r2+\n}}",
		".version 8.6\r\n.target sm_90a\r\n.file 1 \"é😀\r\n.func (.reg .b32 r) f(.reg .b32 a){.loc 1 2\r\ncall (r), f, (a;L: /*",
		".version 8.6\n.target sm_90\n.global .b8 s[]={104,0};\n.entry _Z1kv(){.reg .b32 %r<2>;.reg .pred p;\nL:lop3.b32 %r0,%r1,%r2,0f00,0x96;@!p bra L;mma.sync. {%r0,},%tid.}",
		"member a:b:\nFatbin ptx code:\n==\na = 1\n\n.version 8.\n.visible .func f(){L:bra L\nFatbin ptx code:\n=\n.extern .func f();.entry k(){call f;}\nFatbin elf code:\n=\nx",
		".section .debug_info { L: .b8 1, L-\n.alias a, \n.entry",
	} {
		addEveryPosition(ptx, false)
	}
	addEveryPosition("asm volatile(\"{.reg .pred p; ld.%1 %0, [%%r\\n\\t\" M \"%[x]\" : \"=r\"(a) : \"n\"(", true)
	addEveryPosition("// é😀\nasm(\"add.s32 %0, %1, %2; mov.u32 %0, %tid.x\" : \"=l\"(a) : \"r\"(b) \"r\"(c)); asm(R\"(ld.", true)

	f.Fuzz(func(t *testing.T, before, after string, isCPP bool) {
		// As they would come out of JSON, which holds only valid UTF-8.
		before, after = strings.ToValidUTF8(before, "\uFFFD"), strings.ToValidUTF8(after, "\uFFFD")
		s, doc := serverWithOneDocument(t, before+after, isCPP)
		deferred, err := doc.Analyze(t.Context(), lint.Query{})
		if err != nil {
			t.Fatal(err)
		}
		doc.deferred.Store(deferred)
		rawJSON(s.diagnosticsOf(doc, lint.Query{Near: len(before)}))
		cursor := doc.position(len(before))
		params := rawJSON(ParamsForAnyRequest(string(doc.uri), cursor))
		for _, method := range RequestMethods() {
			work, err := requests[method](s, params)
			if err != nil {
				t.Fatalf("%s: %v", method, err)
			}
			// A refusal, such as that of a rename, is a good answer.
			if result, err := work(t.Context()); err == nil {
				rawJSON(result)
				expectUsable(t, result, cursor)
			}
		}
		if offered := orZero(s.offered.Load()); len(offered) > 0 && offered[0].Doc != nil {
			offered[0].Doc()
		}
	})
}

// expectUsable holds a result to the rules of LSP for whose breach editors drop it.
func expectUsable(t *testing.T, result any, cursor protocol.Position) {
	inOrder := func(positions ...protocol.Position) {
		if !slices.IsSortedFunc(positions, func(a, b protocol.Position) int {
			return cmp.Or(cmp.Compare(a.Line, b.Line), cmp.Compare(a.Character, b.Character))
		}) {
			t.Errorf("%v are out of order in %s", positions, rawJSON(result))
		}
	}
	switch result := result.(type) {
	case *protocol.CompletionList:
		if len(result.Items) > 0 {
			replaced := result.Items[0].TextEdit.(*protocol.TextEdit).Range
			inOrder(protocol.Position{Line: cursor.Line}, replaced.Start, cursor, replaced.End, protocol.Position{Line: cursor.Line, Character: math.MaxUint32})
		}
	case []protocol.DocumentSymbol:
		for _, symbol := range result {
			inOrder(symbol.Range.Start, symbol.SelectionRange.Start, symbol.SelectionRange.End, symbol.Range.End)
			expectUsable(t, symbol.Children, cursor)
			if symbol.Name == "" {
				t.Errorf("a symbol has no name in %s", rawJSON(result))
			}
		}
	case []*protocol.SelectionRange:
		inOrder(result[0].Range.Start, cursor, result[0].Range.End)
	case []protocol.TextEdit:
		for i := 1; i < len(result); i++ {
			inOrder(result[i-1].Range.Start, result[i-1].Range.End, result[i].Range.Start)
		}
	}
}

func serverWithOneDocument(t *testing.T, text string, isCPP bool) (*server, *snapshot) {
	s := &server{ctx: t.Context(), log: zap.NewNop()}
	s.conn = jsonrpc2.NewConn(&stream{out: bufio.NewWriter(io.Discard)}, jsonrpc2.WithCodec(codec{}))
	if _, err := s.initialize([]byte(`{"capabilities": ` + lsptest.FullCapabilities + `}`)); err != nil {
		t.Fatal(err)
	}
	language := lint.PTX
	if isCPP {
		language = lint.CPP
	}
	d := &document{uri: uri.URI("untitled:fuzz")}
	d.latest.Store(&revision{source: lint.NewSource(syntax.Parse(text), language, config.Config{})})
	s.documents.add(d)
	return s, s.openSnapshot(d.uri)
}
