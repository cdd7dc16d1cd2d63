package server

import (
	"bufio"
	"io"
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

// FuzzEveryRequestAtEveryPosition calls the handlers without dispatch, which
// would turn a panic into an error.
func FuzzEveryRequestAtEveryPosition(f *testing.F) {
	for _, ptx := range []string{
		"",
		".version 8.\n.target sm_\n.entry k(.param .u64 , {\n.reg .b32 %r<;\n@%p bra\nld.global. %r1, [%r2+\n}}",
		".version 8.6\r\n.target sm_90a\r\n.file 1 \"é😀\r\n.func (.reg .b32 r) f(.reg .b32 a){.loc 1 2\r\ncall (r), f, (a;L: /*",
		".version 8.6\n.target sm_90\n.global .b8 s[]={104,0};\n.entry _Z1kv(){.reg .b32 %r<2>;.reg .pred p;\nL:lop3.b32 %r0,%r1,%r2,0f00,0x96;@!p bra L;mma.sync. {%r0,},%tid.}",
		".section .debug_info { L: .b8 1, L-\n.alias a, \n.entry",
	} {
		f.Add(ptx, false)
	}
	f.Add("asm volatile(\"{.reg .pred p; ld.%1 %0, [%%r\\n\\t\" M \"%[x]\" : \"=r\"(a) : \"n\"(", true)
	f.Add("// é😀\nasm(\"add.s32 %0, %1, %2; mov.u32 %0, %tid.x\" : \"=l\"(a) : \"r\"(b) \"r\"(c)); asm(R\"(ld.", true)

	f.Fuzz(func(t *testing.T, text string, isCPP bool) {
		if len(text) > 400 {
			return // The work grows with the square of the length.
		}
		s, doc := serverWithOneDocument(t, text, isCPP)
		deferred, err := doc.Analyze(t.Context(), lint.Query{})
		if err != nil {
			t.Fatal(err)
		}
		doc.deferred.Store(deferred)
		rawJSON(s.diagnosticsOf(doc, 0))
		for offset := range doc.File().Len() + 1 {
			params := rawJSON(ParamsForAnyRequest(string(doc.uri), doc.position(offset)))
			for method, handle := range requests {
				work, err := handle(s, params)
				if err != nil {
					t.Fatalf("%s: %v", method, err)
				}
				// A refusal, such as that of a rename, is a good answer.
				if result, err := work(t.Context()); err == nil {
					rawJSON(result)
				}
			}
		}
	})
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
	// As it would come out of JSON, which holds only valid UTF-8.
	if err := protocol.Unmarshal(rawJSON(text), &text); err != nil {
		t.Fatal(err)
	}
	d := &document{uri: uri.URI("untitled:fuzz")}
	d.latest.Store(&revision{source: lint.NewSource(syntax.Parse(text), language, config.Config{})})
	s.documents.add(d)
	return s, s.openSnapshot(d.uri)
}
