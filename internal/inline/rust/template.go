package rust

import (
	"regexp"
	"strings"

	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/inline/host"
)

// field has the operand and the modifier as its groups.
var field = regexp.MustCompile(`^\{\s*([\pL\w\x1a]*)\s*(?::([\w\x1a]*)\s*)?\}`)

func (r *reading) readTemplate(text *host.Text) {
	if r.Template = text; r.option("raw").Text != "" {
		return
	}
	r.Escapes = host.Braces
	w, next := host.NewRewriter(text, 0), 0
	for rest := w.Next("{}"); rest != ""; rest = w.Next("{}") {
		switch match := field.FindStringSubmatch(rest); {
		case len(rest) > 1 && rest[1] == rest[0]:
			w.Replace(2, rest[:1])
		case match == nil:
			r.readLoneBrace(w)
		case host.HasHoles(match[0]):
			w.Replace(len(match[0]), string(host.Hole))
		default:
			if match[2] != "" {
				r.mistakes.Add(diag.Error, host.BadTemplate, w.Source(len(match[0])), "the registers of PTX take no modifier")
			}
			r.References = append(r.References, r.refer(w, match, &next))
		}
	}
	r.Template = w.Done()
	if text.HasHoles() && next != len(r.Operands)-len(r.numbers) {
		r.forgetImplicitNumbers()
	}
}

func (r *reading) refer(w *host.Rewriter, match []string, next *int) host.Reference {
	number, digits := host.LeadingNumber(match[1], 10, len(match[1]))
	isNamed := digits < len(match[1])
	if match[1] == "" {
		number, *next = *next, *next+1
	} else if named, ok := r.numbers[match[1]]; ok {
		number = named
	} else if isNamed {
		number = len(r.Operands)
	}
	if !isNamed && number >= len(r.Operands)-len(r.numbers) && r.MoreOperands || number >= len(r.Operands) {
		number = host.NoOperand
	}
	reference := w.Refer(len(match[0]), number)
	reference.ByName = isNamed || match[1] == "" && number >= 0 // No fix may respell {}, which would renumber the next.
	return reference
}

// forgetImplicitNumbers is for a template whose holes may hold a {} that shifts the others.
func (r *reading) forgetImplicitNumbers() {
	r.MoreOperands = true
	hole := strings.IndexByte(r.Template.String(), host.Hole)
	for i, reference := range r.References {
		if reference.At > hole && strings.Trim(reference.Spelling, "{: }") == "" {
			r.References[i].Operand = host.NoOperand
		}
	}
}

// readLoneBrace reports only the first, and makes its fix double all.
func (r *reading) readLoneBrace(w *host.Rewriter) {
	brace := w.From.String()[w.At : w.At+1]
	if r.Unreadable = true; !w.From.HasHoles() {
		if r.loneBrace == nil {
			r.loneBrace = diag.New(diag.Error, host.BadTemplate, w.Source(1), "a brace that is meant for PTX is written twice: %s%[1]s", brace)
			r.loneBrace.Fixes = []diag.Fix{{Title: "Double the braces"}}
		}
		fix := &r.loneBrace.Fixes[0]
		fix.Edits = append(fix.Edits, diag.Insert(w.Source(1).Start, brace))
	}
	w.Keep(1)
}
