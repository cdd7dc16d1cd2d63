package check

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/ptx-lsp/ptx-lsp/index"
	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

// cudaBuiltIns maps the names of CUDA C++ to their special registers.
var cudaBuiltIns = map[string]string{
	"threadIdx": "%tid", "blockDim": "%ntid", "blockIdx": "%ctaid", "gridDim": "%nctaid", "warpSize": "WARP_SZ",
}

// explainHabit rewords the syntax error of an instruction if its cause is a known one.
func (c *checker) explainHabit(r report, s syntax.Node) {
	if c.explainEllipsis(r, s) {
		return
	}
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
	} else if _, declared := c.scope.Lookup(c.Index.File().Slice(at), at.Start); declared && opcode.Exists() && strings.TrimRight(before, "+-") != before {
		r.Append(": only a constant can be added here, so compute the sum with add first")
	}
}

var ellipsis = regexp.MustCompile(`([%\w$]*[%a-zA-Z_$])(\d{1,9})[\s,]*(?:\.\.\.?|…)[\s,]*([%\w$]*[%a-zA-Z_$])(\d{1,9})\b`)

// explainEllipsis offers to write out lists such as {d0..d63} and {d0, ..., d63}.
func (c *checker) explainEllipsis(r report, s syntax.Node) bool {
	const longestList, longestText = 256, 4096
	text, start := s.Text(), s.Span().Start
	if at := c.Index.File().Slice(r.Span); at != "." && at != "…" || len(text) > longestText {
		return false
	}
	var edits []syntax.Edit
	for _, at := range ellipsis.FindAllStringSubmatchIndex(text, longestList) {
		part := func(i int) string { return text[at[2*i]:at[2*i+1]] }
		_, first, _ := index.SplitMember(part(2))
		_, last, _ := index.SplitMember(part(4))
		if part(1) != part(3) || last <= first || last-first >= longestList {
			continue
		}
		var names []string
		for number := first; number <= last; number++ {
			names = append(names, part(1)+strconv.Itoa(number))
		}
		edits = append(edits, diag.Replace(syntax.Span{Start: start + at[0], End: start + at[1]}, strings.Join(names, ", ")))
	}
	if edits == nil || !edits[0].Span.Contains(r.Span.Start) {
		return false
	}
	r.Span, r.Message = edits[0].Span, "PTX has no short form for a list of registers: name each one"
	r.Fix("Write the list out", edits...)
	return true
}
