package cxx

import (
	"slices"
	"strings"
)

// Address says what kind of address a C++ expression yields.
type Address uint8

// The kinds of address.
const (
	UnknownAddress Address = iota
	GenericPointer         // an ordinary C++ pointer
	SharedOffset           // a result of __cvta_generic_to_shared
)

// AddressOf classifies an expression that stands at offset. It sees through casts, added
// offsets and local variables that are set once. The function may be nil.
func (f *Function) AddressOf(expression string, offset int) Address {
	const maxVariables = 8
	tokens := words(expression)
	for range maxVariables {
		tokens = baseOf(tokens)
		switch {
		case isSharedConversion(tokens):
			return SharedOffset
		case len(tokens) > 1 && tokens[0] == "&":
			return f.addressOfElement(tokens[1:], offset)
		case len(tokens) != 1 || f == nil:
			return UnknownAddress
		}
		v, ok := f.variable(tokens[0], offset)
		switch {
		case !ok:
			return UnknownAddress
		case v.isArray || v.isPointer && len(v.initialiser) == 0:
			return GenericPointer
		}
		tokens, offset = v.initialiser, v.offset
	}
	return UnknownAddress
}

// addressOfElement classifies &tokens. &p[i] lies wherever p points.
func (f *Function) addressOfElement(tokens []string, offset int) Address {
	tokens = unparenthesised(tokens)
	if f != nil && len(tokens) > 1 && (tokens[1] == "[" || tokens[1] == "-") {
		if v, ok := f.variable(tokens[0], offset); ok && v.isPointer && len(v.initialiser) > 0 {
			return f.AddressOf(tokens[0], offset)
		}
	}
	return GenericPointer
}

func isSharedConversion(tokens []string) bool {
	return len(tokens) > 2 && tokens[1] == "(" && closerOf(tokens, 1) == len(tokens)-1 &&
		(tokens[0] == "__cvta_generic_to_shared" || tokens[0] == "__nvvm_get_smem_pointer")
}

// baseOf strips casts, parentheses and added offsets from an expression.
func baseOf(tokens []string) []string {
	for {
		before := len(tokens)
		if tokens = withoutCast(firstTerm(unparenthesised(tokens))); len(tokens) == before {
			return tokens
		}
	}
}

// firstTerm returns the a of a + b, and nothing for a - b or a ? b : c, which may be no address.
func firstTerm(tokens []string) []string {
	end := len(tokens)
	for i := 0; i < len(tokens); i++ {
		switch tokens[i] {
		case "(", "[":
			i = closerOf(tokens, i)
		case "+":
			end = min(end, i)
		case "?":
			return nil
		case "-":
			if i+1 == len(tokens) || tokens[i+1] != ">" {
				return nil
			}
		}
	}
	return tokens[:end]
}

func withoutCast(tokens []string) []string {
	if len(tokens) < 3 {
		return tokens
	}
	open := slices.Index(tokens, "(")
	switch {
	case tokens[0] == ":":
		return tokens[2:]
	case open == 0 && closerOf(tokens, 0) < len(tokens)-1:
		rest := tokens[closerOf(tokens, 0)+1:]
		if isName(rest[0]) || rest[0] == "(" || rest[0] == ":" || rest[0] == "&" && isTypeEnd(tokens[closerOf(tokens, 0)-1]) {
			return rest
		}
	case open > 0 && closerOf(tokens, open) == len(tokens)-1:
		if isNamedCast(tokens[0]) || isTypeEnd(tokens[open-1]) {
			return tokens[open+1 : len(tokens)-1]
		}
	}
	return tokens
}

func isNamedCast(word string) bool {
	return word == "static_cast" || word == "reinterpret_cast" || word == "const_cast"
}

// isTypeEnd recognises the last token of the types that addresses are cast to.
func isTypeEnd(word string) bool {
	switch strings.TrimPrefix(word, "u") {
	case "*", "int", "nsigned", "long", "size_t", "int32_t", "int64_t", "intptr_t":
		return true
	}
	return false
}

// Dereference returns where the function's C++ code goes through the pointer that
// expression is built on, outside the span skip. With writesOnly, reads do not count.
func (f *Function) Dereference(expression string, skip Span, writesOnly bool) (Span, bool) {
	base := baseOf(words(expression))
	if len(base) > 2 && base[0] == "&" && base[2] == "[" {
		base = base[1:2]
	}
	if f == nil || len(base) != 1 {
		return Span{}, false
	}
	for _, i := range f.usesOf(base[0]) {
		at := f.spans[i]
		if at.Start < f.body || skip.Start <= at.Start && at.Start < skip.End || f.declares(i) {
			continue
		}
		if end, ok := f.dereferenceEnd(i); ok && (!writesOnly || f.assignsAt(end)) {
			return at, true
		}
	}
	return Span{}, false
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
