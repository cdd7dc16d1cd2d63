package check

import (
	"slices"
	"strings"

	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/internal/sem"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

// rivals are the directives that a header cannot have together with an earlier one.
var rivals = map[string]string{
	".maxntid": ".reqntid", ".reqntid": ".maxntid",
	".maxclusterrank": ".reqnctapercluster", ".reqnctapercluster": ".maxclusterrank",
	".noreturn": ".noreturn", ".abi_preserve": ".abi_preserve", ".abi_preserve_control": ".abi_preserve_control",
}

// tuning checks the directives that follow the parameters of a header or .callprototype.
func (c *checker) tuning(header sem.Signature, place isa.Place) {
	earlier := map[string]sem.Directive{}
	for directive := range header.Directives() {
		word, at := directive.Keyword(), directive.Word().Span()
		known, rival := isa.LookupDirective(word), earlier[rivals[word]]
		earlier[word] = directive
		switch {
		case known.Places&(isa.OnKernel|isa.OnFunction) == 0: // Before the name, and reported there.
		case known.Places&place == 0:
			owner := map[isa.Place]string{isa.OnKernel: "a .func", isa.OnFunction: "a kernel"}[place]
			c.errorf(badDirective, at, "%s is only for %s", word, owner).Fix("Remove "+word, diag.Replace(directive.Span(), ""))
		case !c.available(known, directive.Word()):
		case place == isa.OnKernel && !header.HasBody():
			c.errorf(badDirective, at, `%s needs the kernel's body in "{ }" to follow`, word)
			return
		case rival.Exists():
			c.errorf(badDirective, at, "%s cannot follow %s", word, rival.Keyword()).Note(rival.Span(), "the other is here").
				Fix("Remove "+word, diag.Replace(directive.Span(), ""))
		default:
			c.tuningOperands(header, directive)
		}
	}
}

var languages = []string{"unknown", "ptx", "nvvm", "cuda c++", "cuda c++ tile", "tile ir", "python-cutile", "fortran", "optix"}

func (c *checker) tuningOperands(header sem.Signature, directive sem.Directive) {
	word, at := directive.Keyword(), directive.Word().Span()
	has := func(other string) bool { return header.Attribute(other).Exists() }
	for operand := range directive.Arguments() {
		if operand.Kind() == syntax.String {
			if !slices.Contains(languages, strings.ToLower(strings.Trim(operand.Text(), `"`))) {
				c.warnf(badDirective, operand.Span(), "the languages are %s", isa.OneOf(languages))
			}
		} else if value, ok := c.count(operand); ok && value == 0 && slices.Contains([]string{".maxntid", ".reqntid", ".maxnreg", ".minnctapersm"}, word) {
			c.errorf(badDirective, operand.Span(), "%s must be at least 1", word)
		}
	}
	// More directives can follow a .pragma, as statements of their own.
	complete := c.statement.Next().Keyword() != ".pragma"
	switch {
	case word == ".noreturn" && header.Results().Len() > 0:
		c.errorf(badDirective, at, "a .noreturn function has no result")
	case word == ".noreturn" && directive != firstTuning(header):
		c.errorf(badDirective, at, ".noreturn must come first after the parameters")
	case word == ".blocksareclusters" && complete && (!has(".reqntid") || !has(".reqnctapercluster")):
		c.errorf(badDirective, at, ".blocksareclusters needs both .reqntid and .reqnctapercluster")
	case word == ".minnctapersm" && complete && !has(".maxntid") && !has(".reqntid"):
		c.warnf(badDirective, at, "ptxas ignores .minnctapersm without .maxntid or .reqntid")
	}
}

func firstTuning(header sem.Signature) sem.Directive {
	for directive := range header.Directives() {
		if directive.Keyword() != ".language" {
			return directive
		}
	}
	return sem.Directive{}
}
