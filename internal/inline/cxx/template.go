package cxx

import (
	"slices"
	"strings"

	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/inline/host"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

const namedOperand diag.Code = "asm-named-operand"

// join returns the value of adjacent strings and macros, and whether the last string is closed.
func join(source string, pieces []Piece) (text *host.Text, closed bool) {
	text = new(host.Text)
	for _, piece := range pieces {
		if piece.Macro {
			text.AddHole(host.Span(piece.Span))
		} else {
			closed = addLiteral(text, source, piece.Span)
		}
	}
	return text, closed
}

// readTemplate expands the percent signs as nvcc does.
func (r *reading) readTemplate() {
	text, closed := join(r.source, r.Pieces)
	w := host.NewRewriter(text, 0)
	for rest := w.Next("%\x00"); rest != ""; rest = w.Next("%\x00") {
		switch {
		case rest[0] == 0:
			unread, _, _ := strings.Cut(rest, string(host.Hole))
			w.Replace(len(unread), "")
		case r.out.Verbatim && !looksExpanded(rest), strings.HasPrefix(rest[1:], string(host.Hole)):
			w.Keep(1)
		default:
			r.expandPercent(w, rest)
		}
	}
	if r.out.Template, r.out.OpenString = w.Done(), !closed; !r.out.Verbatim {
		r.out.Escapes = host.Percents
	}
	r.out.OneWord = r.Colons == 0 && !strings.ContainsAny(w.To.String(), "; \t\n")
}

// looksExpanded reports whether text starts with %% or %0. A verbatim template gets these
// expanded all the same, so that each is reported once and as what it is.
func looksExpanded(text string) bool { return len(text) > 1 && (text[1] == '%' || isDigit(text[1])) }

func (r *reading) expandPercent(w *host.Rewriter, rest string) {
	note := func(kind percentKind, length int) {
		r.percents = append(r.percents, percent{kind, Span(w.Source(length)), w.To.Len()})
	}
	refer := func(length, operand int) { r.out.References = append(r.out.References, w.Refer(length, operand)) }
	if len(rest) == 1 || rest[1] == 0 {
		note(endingTemplate, 1)
		refer(1, host.Sigil)
		return
	}
	switch next := rest[1]; {
	case next == '%':
		if _, digits := host.LeadingNumber(rest[2:], 10, len(rest)); r.out.Verbatim {
			note(doubledInVain, 2)
		} else if digits > 0 {
			note(doubledReference, 2+digits)
		}
		w.Replace(2, "%")
	case next == '=':
		refer(2, host.UniqueNumber)
	case isDigit(next):
		number, digits := host.LeadingNumber(rest[1:], 10, len(rest))
		if number >= len(r.Operands) {
			number = host.NoOperand
		}
		refer(1+digits, number)
	case next == '[':
		name := rest[2 : 2+nameLength(rest[2:])]
		length := 2 + len(name)
		if strings.HasPrefix(rest[length:], "]") {
			length++
		}
		refer(length, slices.IndexFunc(r.Operands, func(o Operand) bool { return o.Name == name && name != "" }))
		r.out.References[len(r.out.References)-1].ByName = true
	case isLetter(next):
		kind := beforeName
		if len(rest) > 2 && (isDigit(rest[2]) || rest[2] == '[') {
			kind = asModifier
		}
		note(kind, 1+nameLength(rest[1:]))
		w.Keep(1)
	default:
		note(beforeSymbol, 2)
		refer(2, host.Sigil)
	}
}

func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }

func nameLength(text string) (length int) {
	for length < len(text) && (isLetter(text[length]) || isDigit(text[length]) || text[length] == '_' || text[length] == '$') {
		length++
	}
	return length
}

func (r *reading) checkNamedReferences(findings *diag.List, hasAlternatives bool) {
	var renumbering []syntax.Edit
	for _, reference := range r.out.References {
		if reference.ByName && reference.Operand >= 0 {
			renumbering = append(renumbering, diag.Replace(reference.Source, r.out.Operands[reference.Operand].Name))
		}
	}
	if renumbering == nil || r.forClang {
		return
	}
	f := findings.Add(diag.Warning, namedOperand, renumbering[0].Span, "nvcc cannot refer to an operand by name; only clang compiles this")
	if !hasAlternatives {
		f.CertainFix("Refer to the operands by number", renumbering...)
	}
}
