package cxx

import (
	"slices"
	"sort"
	"strings"

	"github.com/ptx-lsp/ptx-lsp/internal/inline/host"
)

// A Dereference is a place where C++ code goes through a pointer.
type Dereference struct {
	Span
	Writes bool
}

// Conflict finds a C++ access that must keep its order with one of a statement. A barrier
// between the two does that for a volatile statement, since neither may cross it.
func (f *Function) Conflict(site host.Span, pointer string, isWritten, isVolatile bool) (host.Span, bool) {
	for _, other := range f.DereferencesOf(pointer, site.Start) {
		if site.Start <= other.Start && other.Start < site.End || !isWritten && !other.Writes {
			continue
		}
		if !f.MayExclude(site.Start, other.Start) && (!isVolatile || !f.SynchronisesBetween(site.Start, other.Start)) {
			return host.Span(other.Span), true
		}
	}
	return host.Span{}, false
}

// DereferencesOf returns where the function goes through the pointer that an expression at
// offset is made from. The function may be nil.
func (f *Function) DereferencesOf(expression string, offset int) (found []Dereference) {
	if f == nil {
		return nil
	}
	for _, i := range f.fewUsesOf(f.pointerIn(expression, offset)) {
		if end, ok := f.dereferenceEnd(i); ok && f.spans[i].Start > f.body && !f.declares(i) {
			found = append(found, Dereference{f.spans[i], f.assignsAt(end)})
		}
	}
	return found
}

// pointerIn returns the name of the variable that an address is made from, or "".
func (f *Function) pointerIn(expression string, offset int) string {
	tokens := words(expression)
	for range maxSteps {
		switch tokens = baseOf(tokens); {
		case isSharedConversion(tokens):
			tokens = tokens[1:]
		case len(tokens) > 2 && tokens[0] == "&" && tokens[2] == "[":
			return tokens[1]
		case len(tokens) != 1:
			return ""
		default:
			v, ok := f.variable(tokens[0], offset)
			if !ok || v.isPointer || v.isArray || len(v.initialiser) == 0 {
				return tokens[0]
			}
			tokens, offset = v.initialiser, v.offset
		}
	}
	return ""
}

// SynchronisesBetween reports whether __syncthreads or __syncwarp is called between two offsets.
func (f *Function) SynchronisesBetween(a, b int) bool {
	between := func(i int) bool { return min(a, b) < f.spans[i].Start && f.spans[i].Start < max(a, b) }
	return slices.ContainsFunc(f.usesOf("__syncthreads"), between) || slices.ContainsFunc(f.usesOf("__syncwarp"), between)
}

// MayExclude reports whether two offsets may lie in different branches, as an asm statement
// and its fallback in C++ do.
func (f *Function) MayExclude(a, b int) bool {
	f.lexOnce.Do(f.lex)
	between := Span{min(a, b), max(a, b)}
	return f.entersNextDirectiveBranch(between) || f.leavesBranch(between)
}

// entersNextDirectiveBranch finds an #else or #elif of a group that is open at the start of span.
func (f *Function) entersNextDirectiveBranch(span Span) bool {
	depth := 0
	for _, d := range f.directives {
		switch {
		case d.offset < span.Start || d.offset > span.End:
		case d.role == opensGroup:
			depth++
		case d.role == closesGroup:
			depth = max(0, depth-1)
		case d.role == nextBranch && depth == 0:
			return true
		}
	}
	return false
}

// leavesBranch finds an else or a return that belongs to the code at the start of span,
// and not to an if that begins later.
func (f *Function) leavesBranch(span Span) bool {
	first := sort.Search(len(f.spans), func(i int) bool { return f.spans[i].Start >= span.Start })
	past := sort.Search(len(f.spans), func(i int) bool { return f.spans[i].Start >= span.End })
	laterIf := false
	for i := first; i < past; i++ {
		switch f.tokens[i] {
		case "{":
			i = closerOf(f.tokens[:past], i)
		case "}":
			laterIf = false
		case "if":
			laterIf = true
		case "else":
			if !laterIf && (f.token(i+1) != "{" || closerOf(f.tokens[:past], i+1) == past) {
				return true
			}
		case "return":
			if !laterIf && slices.Contains(f.tokens[i:past], ";") {
				return true
			}
		}
	}
	return false
}

// dereferenceEnd returns the token after *p, p[i] or p->x, where p is token i.
func (f *Function) dereferenceEnd(i int) (end int, ok bool) {
	if f.token(i-1) == "&" || f.token(i-1) == "(" && f.token(i-2) == "&" || f.isUnevaluated(i) {
		return 0, false
	}
	for end = i + 1; ; {
		switch {
		case f.token(end) == "[":
			end = closerOf(f.tokens, end) + 1
		case f.token(end) == "-" && f.token(end+1) == ">":
			end += 3
		case f.token(end) == "." && end > i+1:
			end += 2
		default:
			before := f.token(i - 2)
			isProduct := isName(before) && !startsExpression(before) || before == "]" || before != "" && isDigit(before[0])
			return end, end > i+1 || f.token(i-1) == "*" && !isProduct
		}
	}
}

func (f *Function) isUnevaluated(i int) bool {
	if f.token(i-1) == "*" {
		i--
	}
	return f.token(i-1) == "(" && (f.token(i-2) == "sizeof" || f.token(i-2) == "decltype")
}

// assignsAt reports whether = or an operator such as += starts at token i.
func (f *Function) assignsAt(i int) bool {
	if operator := f.token(i); len(operator) == 1 && strings.Contains("+-*/%&|^", operator) {
		return f.token(i+1) == "=" || f.token(i+1) == operator && (operator == "+" || operator == "-")
	}
	return f.token(i) == "=" && f.token(i+1) != "="
}
