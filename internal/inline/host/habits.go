package host

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/ptx-lsp/ptx-lsp/internal/diag"
)

// habit matches what is right in C++ and wrong where a percent sign is plain text.
var habit = regexp.MustCompile(`%%\w+|%\d+\b`)

// CheckPlainPercents reports the habits of C++ in a dialect that passes percent signs on to ptxas.
func (s *Statement) CheckPlainPercents(findings *diag.List, ptx PTX) {
	value := s.Template.String()
	for _, match := range habit.FindAllStringIndex(value, -1) {
		at, text := Span{Start: match[0], End: match[1]}, value[match[0]:match[1]]
		if ptx.InComment(at.Start) || s.refersAt(at.Start+1) {
			continue
		}
		var f *diag.Finding
		meant := text[1:]
		if strings.HasPrefix(meant, "%") {
			f = findings.Add(diag.Error, BadPercent, s.Template.Source(at), "both percent signs of %s reach ptxas: in %s a PTX name has one", Clip(text), s.Language)
		} else if number, err := strconv.Atoi(meant); err == nil && number < len(s.Operands) && !ptx.IsDeclared(text, at.Start) {
			meant = s.Operands[number].Name
			f = findings.Add(diag.Error, BadPercent, s.Template.Source(at), "%s is no operand in %s: write %s", text, s.Language, meant)
		} else {
			continue
		}
		if edit, ok := s.Template.Edit(diag.Replace(at, meant)); ok {
			// A formatting that is out of sight may need the second sign.
			f.Fix("Change to "+Clip(meant), edit).Fixes[0].Certain = !s.Template.HasHoles()
		}
	}
}
