package check

import (
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

// instruction checks the opcode and operands of a whole Instruction. Its guard is done.
func (c *checker) instruction(s syntax.Node) {
	opcode := s.Child(syntax.Opcode)
	spelling := isa.Lookup(opcode.Text())
	if spelling.Op != nil && spelling.Op.Name == "call" {
		c.call(opcode)
		return
	}
	for operand := opcode.Next(); operand.Exists(); operand = operand.Next() {
		for n := range operand.Walk() {
			if n.Kind() == syntax.Name && isa.LookupSpecial(n.Text()) == nil {
				c.resolve(n)
			}
		}
	}
}
