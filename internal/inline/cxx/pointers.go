package cxx

import (
	"slices"
	"strings"

	"github.com/ptx-lsp/ptx-lsp/internal/inline/host"
)

// maxSteps bounds how many variables an address is traced through.
const maxSteps = 8

// AddressOf classifies an expression that stands at offset. It sees through casts, added
// offsets and local variables that are set once. The function may be nil.
func (f *Function) AddressOf(expression string, offset int) host.Address {
	tokens := words(expression)
	for range maxSteps {
		tokens = baseOf(tokens)
		if len(tokens) > 1 && tokens[0] == "&" {
			if tokens = unparenthesised(tokens[1:]); !f.indexesPointer(tokens, offset) {
				return host.GenericPointer
			}
			tokens = tokens[:1] // &p[i] lies wherever p points.
		}
		switch {
		case isSharedConversion(tokens):
			return host.SharedOffset
		case len(tokens) != 1 || f == nil:
			return host.UnknownAddress
		}
		v, ok := f.variable(tokens[0], offset)
		switch {
		case !ok:
			return host.UnknownAddress
		case v.offset < f.body && (v.isArray || v.isPointer):
			return host.PointerParameter
		case v.isArray:
			return host.GenericPointer
		}
		tokens, offset = v.initialiser, v.offset
	}
	return host.UnknownAddress
}

// indexesPointer reports whether tokens are p[i] or p->x, for a pointer p of the function.
func (f *Function) indexesPointer(tokens []string, offset int) bool {
	return len(tokens) > 1 && (tokens[1] == "[" || tokens[1] == "-") && f.IsPointer(tokens[0], offset)
}

func isSharedConversion(tokens []string) bool {
	return len(tokens) > 2 && tokens[1] == "(" && closerOf(tokens, 1) == len(tokens)-1 &&
		(tokens[0] == "__cvta_generic_to_shared" || tokens[0] == "__nvvm_get_smem_pointer")
}

// baseOf strips casts, parentheses and added offsets from an expression.
func baseOf(tokens []string) []string {
	const longest = 200 // Each layer costs a pass over the rest.
	if len(tokens) > longest {
		return nil
	}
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
