package ir

import (
	"github.com/ptx-lsp/ptx-lsp/internal/sem"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

// The way back from an instruction to its text. It is too slow for an inner loop.

// File returns the file that f is in.
func (f *Func) File() *syntax.File { return f.Module.Index.File() }

// Start returns the offset of an instruction in the file.
func (f *Func) Start(at InstrID) int { return int(f.instrs[at].start) }

// Statement returns an instruction as it is written. The implied return is the closing brace.
func (f *Func) Statement(at InstrID) syntax.Node {
	for s := range f.File().StatementsIn(syntax.Span{Start: f.Start(at), End: f.Start(at) + 1}) {
		return s
	}
	return syntax.Node{}
}

// View returns the typed view of an instruction. That of the implied return has no opcode or operands.
func (f *Func) View(at InstrID) sem.Instruction {
	s := f.Statement(at)
	if s.Kind() != syntax.Instruction {
		return sem.Instruction{}
	}
	return sem.NewReader(f.Module).Instruction(s)
}

// OpcodeSpan stands for a whole instruction, which can be many lines long.
func (f *Func) OpcodeSpan(at InstrID) syntax.Span {
	s := f.Statement(at)
	if s.Kind() != syntax.Instruction {
		return s.Span()
	}
	return s.Child(syntax.Opcode).Span()
}

// InSlot returns the guard or an operand as it is written, or the zero Operand.
func (f *Func) InSlot(at InstrID, slot uint8) sem.Operand {
	if slot == GuardSlot {
		return f.View(at).Guard()
	}
	return f.View(at).At(int(slot))
}

// OperandSpan returns the name of a register, or else the operand as it is written.
func (f *Func) OperandSpan(at InstrID, o *Operand) syntax.Span {
	whole := f.InSlot(at, o.Slot)
	if !whole.Exists() {
		return f.OpcodeSpan(at)
	}
	if o.Kind == RegisterOperand {
		name := f.RegisterName(o.Register())
		for n := range whole.Node.Walk() {
			if n.Kind() == syntax.Name && n.Text() == name {
				return n.Span()
			}
		}
	}
	return whole.Span()
}

// IsDebugBuild reports whether .target says that the code is unoptimised.
func (f *Func) IsDebugBuild() bool { return f.Module.IsDebugBuild() }
