package cxx

import (
	"strconv"
	"strings"

	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/inline/host"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
)

const singlePercent diag.Code = "asm-single-percent"

// A percent is a stray percent sign with the character after it.
type percent struct {
	kind   percentKind
	source Span
	at     int // in the template
}

type percentKind uint8

const (
	beforeName       percentKind = iota // %laneid: nvcc keeps it
	asModifier                          // %r1: nvcc reads operand 1 with the modifier r, and refuses
	beforeSymbol                        // % 4: nvcc drops both characters
	endingTemplate                      // nvcc refuses
	doubledInVain                       // %% in a verbatim template
	doubledReference                    // %%0: it reaches ptxas as the name %0
)

// checkPercents reports each wrong spelling once, with a fix for all of its uses.
func (r *reading) checkPercents(findings *diag.List, ptx host.PTX) {
	reported := map[string]int{}
	for _, p := range r.percents {
		severity, message := r.judgePercent(p, ptx)
		if severity == 0 {
			continue
		}
		text := p.source.In(r.source)
		title, edit := "Double the percent sign", diag.Insert(p.source.Start, "%")
		if p.kind == doubledInVain || p.kind == doubledReference {
			title, edit = "Use one percent sign", diag.Replace(host.Span(p.source), strings.Replace(text, "%", "", 1))
		}
		if i, ok := reported[text]; ok {
			fix := &(*findings)[i].Fixes[0]
			fix.Edits = append(fix.Edits, edit)
			continue
		}
		code := singlePercent
		if severity == diag.Error {
			code = host.BadPercent
		}
		reported[text] = len(*findings)
		findings.Add(severity, code, host.Span(p.source), "%s", message).Fix(title, edit).Fixes[0].Certain = r.hasOneRepair(p, ptx)
	}
}

// judgePercent returns severity 0 for a percent sign that does no harm.
func (r *reading) judgePercent(p percent, ptx host.PTX) (diag.Severity, string) {
	text := host.Clip(p.source.In(r.source))
	switch {
	case p.kind == asModifier && !r.forClang:
		return diag.Error, "nvcc reads " + text + " as an operand with a modifier, and has none: a PTX name needs %%"
	case p.kind == endingTemplate:
		return diag.Error, "a template cannot end in a single %"
	case ptx.InComment(p.at) || p.kind == beforeSymbol && ptx.InComment(p.at-1):
	case p.kind == doubledInVain && !r.forClang:
		return diag.Error, "nvcc leaves %% as it is in a statement without operands: write one %"
	case p.kind == doubledReference:
		return diag.Error, text + " is no operand: a reference has one percent sign"
	case p.kind == beforeName:
		severity := diag.Warning
		if isa.LookupSpecial(text) == nil {
			severity = diag.Hint // Who names registers so writes for nvcc alone.
		}
		return severity, text + " needs two percent signs in a statement with operands: nvcc lets one pass, but clang does not"
	case p.kind == beforeSymbol:
		return diag.Warning, "nvcc drops this % and the character after it: a percent sign is written %%"
	}
	return 0, ""
}

// hasOneRepair is false where a reference, or the operands, may be what is missing.
func (r *reading) hasOneRepair(p percent, ptx host.PTX) bool {
	text := p.source.In(r.source)
	switch p.kind {
	case beforeName:
		return len(r.Operands) > 0
	case asModifier:
		return ptx.IsDeclared(text, p.at) || ptx.InComment(p.at)
	case doubledInVain:
		return len(r.out.References) == 0
	case doubledReference:
		number, err := strconv.Atoi(strings.TrimLeft(text, "%"))
		return err == nil && number < len(r.Operands)
	default:
		return false
	}
}
