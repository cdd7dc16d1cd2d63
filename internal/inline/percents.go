package inline

import (
	"strings"

	"github.com/ptx-lsp/ptx-lsp/internal/diag"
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
		reported[text].Fixes[0].Certain = p.kind != beforeSymbol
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
		return diag.Warning, text + " needs two percent signs in a statement with operands: nvcc lets one pass, but clang does not"
	case p.kind == beforeSymbol:
		return diag.Warning, "nvcc drops this % and the character after it: a percent sign is written %%"
	}
	return 0, ""
}
