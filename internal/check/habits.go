package check

import (
	"strings"

	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

// cudaBuiltIns maps the names of CUDA C++ to their special registers.
var cudaBuiltIns = map[string]string{
	"threadIdx": "%tid", "blockDim": "%ntid", "blockIdx": "%ctaid", "gridDim": "%nctaid", "warpSize": "WARP_SZ",
}

// explainHabit rewords the syntax error of an instruction if its cause is a known one.
func (c *checker) explainHabit(r report, s syntax.Node) {
	opcode, at := s.Child(syntax.Opcode), r.Span
	before := strings.TrimSpace(c.Index.File().Slice(syntax.Span{Start: s.Span().Start, End: at.Start}))
	if at.Start == opcode.Span().End && c.Index.File().Slice(at) == "," {
		in := c.reader.InstructionIn(c.scope, s)
		if split, ok := c.missingSpace(in); ok {
			text := opcode.Text()
			r.Span, r.Message = in.OpcodeSpan(split, len(text)), ""
			r.Append("a space is missing between %s and its operand %s", text[:split], clip(text[split:])).
				CertainFix("Insert a space", diag.Insert(opcode.Span().Start+split, " "))
		}
	} else if _, declared := c.scope.Lookup(c.Index.File().Slice(at), at.Start); declared && strings.HasSuffix(before, "+") {
		r.Append(": only a constant can be added here, so compute the sum with add first")
	}
}
