package check

import (
	"maps"
	"slices"
	"strings"

	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/internal/sem"
	"github.com/ptx-lsp/ptx-lsp/internal/spell"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

const badDeclaration diag.Code = "bad-declaration"

// A stage is a run of the words before a declared name. They come in this order:
//
//	.visible  .global .align 8  .v2  .u64  .ptr .global .align 16
type stage int

const (
	atStart stage = iota
	atLinkage
	atStorage
	atVector
	atType
	atPointer
	atPointerSpace
	atPointerAlign
)

// declarableTypes maps the types that a variable can have to their gates.
var declarableTypes = map[string]isa.Gate{
	".pred": {}, ".b8": {}, ".b16": {}, ".b32": {}, ".b64": {}, ".u8": {}, ".u16": {}, ".u32": {}, ".u64": {},
	".s8": {}, ".s16": {}, ".s32": {}, ".s64": {}, ".f16": {}, ".f32": {}, ".f64": {},
	".b128": isa.MustGate("8.3 sm_70"), ".f16x2": isa.MustGate("4.2 sm_53"),
	".texref": isa.MustGate("1.5"), ".samplerref": isa.MustGate("1.5"), ".surfref": isa.MustGate("1.5"),
}

// attributes checks the words before the names of a declaration, and reports
// whether they are sound enough to check the names against.
func (c *checker) attributes(declaration sem.Declaration, role role) bool {
	reached, space := atStart, syntax.Node{}
	for part := range declaration.Words() {
		word, keyword := part.Keyword(), part.Word()
		next, gate := c.stageOf(keyword, reached)
		switch {
		case next == atStart:
			return false
		case next < reached || next == reached && next != atStorage || next > atType && reached < atType:
			c.errorf(badDeclaration, keyword.Span(), "%s is out of place: the order is linkage, state space and .align, vector, type", word)
			return false
		case next > atType && role != kernelParameter:
			c.errorf(badDeclaration, keyword.Span(), "only a kernel's parameter can have %s after its type", word)
			return false
		case next == atLinkage && (role != plainVariable || c.inBody):
			c.errorf(badDeclaration, keyword.Span(), "%s is only for names at module scope", word)
			return false
		case !c.require(gate, keyword.Span(), word):
		case word == ".align":
			c.alignment(part.Argument(0))
		case next == atStorage && word != ".attribute":
			if space.Exists() {
				c.errorf(badDeclaration, keyword.Span(), "a variable has one state space, and this one is already in %s", space.Text())
				return false
			}
			space = keyword
		}
		reached = next
	}
	switch name := declaration.FirstName(); {
	case !name.Exists() && reached < atType:
		c.errorf(badDeclaration, lastWord(declaration.Node), "expected a type and a name")
	case !name.Exists():
		c.warnf(badDeclaration, lastWord(declaration.Node), "this declares nothing: expected a name")
	case reached < atType:
		c.errorf(badDeclaration, name.Span(), "%s has no type, such as .b32", name.Text())
	case !space.Exists():
		c.errorf(badDeclaration, firstWord(declaration.Node), "a declaration needs a state space, such as .reg or .global")
	default:
		return c.available(isa.LookupDirective(space.Text()), space)
	}
	return false
}

// stageOf returns the stage that a word belongs to, or reports it and returns atStart.
func (c *checker) stageOf(keyword syntax.Node, reached stage) (stage, isa.Gate) {
	word := keyword.Text()
	if gate, ok := declarableTypes[word]; ok {
		return atType, gate
	}
	directive := isa.LookupDirective(word)
	switch {
	case sem.IsLinkage(word):
		return atLinkage, directive.Gate
	case directive == nil || directive.Places&isa.InDeclaration == 0:
		c.unknownAttribute(keyword)
		return atStart, isa.Gate{}
	case word == ".v2" || word == ".v4":
		return atVector, directive.Gate
	case word == ".ptr":
		return atPointer, directive.Gate
	case word == ".align" && reached >= atType:
		return atPointerAlign, directive.Gate
	case reached == atPointer && slices.Contains([]string{".global", ".shared", ".local", ".const"}, word):
		return atPointerSpace, directive.Gate
	default:
		return atStorage, directive.Gate
	}
}

func (c *checker) unknownAttribute(keyword syntax.Node) {
	word, at := keyword.Text(), keyword.Span()
	if known, ok := isa.ParseType(word); ok {
		r := c.errorf(badDeclaration, at, "only instructions have the type %s", word)
		if holder := "." + untypedOf(known.Bits()).String(); holder != "." {
			r.Append("; its values are held in %s", holder)
			// An initial value would turn from a number into bits.
			r.offer(!strings.Contains(c.statement.Text(), "="), "Change to "+holder, diag.Replace(at, holder))
		}
		return
	}
	if bits, ok := strings.CutPrefix(word, ".i"); ok && slices.Contains([]string{"8", "16", "32", "64"}, bits) {
		c.errorf(badDeclaration, at, "PTX has no type %s", word).Suggest(at, ".b"+bits, ".s"+bits, ".u"+bits)
		return
	}
	r := c.errorf(unknownDirective, at, "%s is no state space, type or attribute", word)
	if r.Finding != nil {
		words := slices.Collect(directiveNames(isa.InDeclaration | isa.InModule))
		r.Suggest(at, spell.Nearest(word, slices.Values(slices.Concat(words, slices.Sorted(maps.Keys(declarableTypes)))))...)
	}
}

func untypedOf(bits int) isa.Type {
	for _, holder := range []isa.Type{isa.B8, isa.B16, isa.B32, isa.B64, isa.B128} {
		if bits <= holder.Bits() {
			return holder
		}
	}
	return isa.NoType
}

func (c *checker) alignment(n syntax.Node) {
	if bytes, ok := c.count(n); ok && (bytes == 0 || bytes&(bytes-1) != 0) {
		c.errorf(badDeclaration, n.Span(), "an alignment must be a power of two, which %d is not", bytes)
	}
}

// properties checks what .attribute(...) gives a variable in a space, or a function if that is "".
func (c *checker) properties(attribute sem.Directive, space string) {
	for n := range attribute.Arguments() {
		property := sem.Directive{Node: n}
		word, at := property.Keyword(), property.Word().Span()
		switch numbers := property.NumChildren() - 1; {
		case word != ".managed" && word != ".unified":
			c.errorf(unknownDirective, at, "unknown attribute %s: there are .managed and .unified", word)
		case word == ".managed" && numbers != 0, word == ".unified" && numbers != 2:
			c.errorf(badDeclaration, property.Span(), "this attribute is written %s", isa.LookupDirective(word).Usage)
		case space != ".global" && (space != "" || word == ".managed"):
			c.errorf(badDeclaration, at, "only a .global variable can be %s", word)
		default:
			c.require(isa.LookupDirective(word).Gate, at, word)
		}
	}
}
