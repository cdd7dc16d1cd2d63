package check

import (
	"github.com/ptx-lsp/ptx-lsp/index"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/internal/sem"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

var (
	sectionLabelGate    = isa.MustGate("7.0")
	labelOffsetGate     = isa.MustGate("3.2")
	labelDifferenceGate = isa.MustGate("7.5")
	negativeDataGate    = isa.MustGate("7.5")
)

func (c *checker) section(s sem.Directive) {
	name := s.Argument(0)
	_, isType := isa.ParseType(name.Text())
	if isType || isa.LookupDirective(name.Text()) != nil {
		c.errorf(badDirective, name.Span(), "%s is a keyword, and cannot name a section", name.Text())
	}
	c.closed(c.scope)
}

// sectionData checks a line of .b8, .b16, .b32 or .b64. ptxas does not resolve its labels.
func (c *checker) sectionData(s sem.Directive) {
	keyword := s.Keyword()
	if c.scope.Outermost().Kind() != index.SectionScope {
		c.errorf(misplacedStatement, s.Word().Span(), "data belongs in a .section; a variable needs a state space and a name").once("data")
		return
	}
	bits := 64
	switch keyword {
	case ".b8":
		bits = 8
	case ".b16":
		bits = 16
	case ".b32":
		bits = 32
	}
	for value := range s.Arguments() {
		switch {
		case value.IsConstant():
			c.sectionNumber(value, bits)
		case bits < 32:
			c.errorf(badDirective, value.Span(), "the address of a label needs .b32 or .b64, not %s", keyword)
		case value.Operator() == "+":
			c.require(labelOffsetGate, value.Span(), "a label with an offset")
		case value.Operator() == "-" && value.First().Kind() == syntax.Keyword:
			c.errorf(badDirective, value.First().Span(), "only a label, not a section, can start a difference")
		case value.Operator() == "-":
			c.require(labelDifferenceGate, value.Span(), "a difference of labels")
		}
	}
}

func (c *checker) sectionNumber(n syntax.Node, bits int) {
	value, ok := c.constant(n)
	negative := n.Kind() == syntax.Unary
	if !ok || negative && !c.require(negativeDataGate, n.Span(), "a negative number in a section") || bits == 64 {
		return
	}
	// ptxas drops the upper half of a positive number: `.b8 4294967296` passes.
	if negative && value.Int < -1<<(bits-1) || !negative && int64(uint32(value.Int)) >= 1<<bits {
		c.errorf(badDirective, n.Span(), "%s does not fit in %d bits", n.Text(), bits)
	}
}
