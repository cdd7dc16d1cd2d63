package inline

import (
	"strconv"
	"strings"

	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
)

const (
	badPercent    diag.Code = "asm-bad-percent"
	singlePercent diag.Code = "asm-single-percent"
)

// checkPercents reports each wrong spelling once, with a fix for all of its uses.
func (a *analysis) checkPercents() {
	reported := map[string]*candidate{}
	for _, p := range a.percents {
		severity, message := a.judgePercent(p)
		if severity == 0 {
			continue
		}
		text := p.source.In(a.source)
		title, edit := "Double the percent sign", diag.Insert(p.source.Start, "%")
		if p.kind == doubledInVain || p.kind == doubledReference {
			title, edit = "Use one percent sign", replace(p.source, strings.Replace(text, "%", "", 1))
		}
		if c := reported[text]; c != nil {
			c.Fixes[0].Edits = append(c.Fixes[0].Edits, edit)
			continue
		}
		code := singlePercent
		if severity == diag.Error {
			code = badPercent
		}
		reported[text] = a.report(severity, code, p.source, "%s", message).fix(title, edit)
		reported[text].Fixes[0].Certain = a.hasOneRepair(p)
	}
}

// judgePercent returns severity 0 for a percent sign that does no harm.
func (a *analysis) judgePercent(p percent) (diag.Severity, string) {
	text := clip(p.source.In(a.source), 40)
	switch {
	case p.kind == asModifier && !a.reach.forClang:
		return diag.Error, "nvcc reads " + text + " as an operand with a modifier, and has none: a PTX name needs %%"
	case p.kind == endingTemplate:
		return diag.Error, "a template cannot end in a single %"
	case a.inComment(p.ptx) || p.kind == beforeSymbol && a.inComment(p.ptx-1):
	case p.kind == doubledInVain && !a.reach.forClang:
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
func (a *analysis) hasOneRepair(p percent) bool {
	text := p.source.In(a.source)
	switch p.kind {
	case beforeName:
		return len(a.statement.Operands) > 0
	case asModifier:
		_, isDeclared := a.index.Resolve(text, a.start+p.ptx)
		return isDeclared || a.inComment(p.ptx)
	case doubledInVain:
		return len(a.references) == 0
	case doubledReference:
		number, err := strconv.Atoi(strings.TrimLeft(text, "%"))
		return err == nil && number < len(a.statement.Operands)
	default:
		return false
	}
}
