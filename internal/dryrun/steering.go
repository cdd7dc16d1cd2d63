package dryrun

import (
	"slices"

	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/internal/machine"
	"github.com/ptx-lsp/ptx-lsp/internal/sem"
)

// dataSteer reports whether branches on unknown data may decide an access, though the data are
// no part of its address: they may keep threads from it, or bound a stack or a queue.
func (t *trial) dataSteer(access *machine.Instruction) bool {
	code := t.pilot.program.Code
	if access.Function() != t.pilot.program.Kernel || dependsOnPath(code, access) {
		return true
	}
	for pc, guard := range t.pilot.guards {
		if guard.Unsure() != 0 && mayGoRound(code, pc, access) {
			return true
		}
	}
	return false
}

// dependsOnPath reports whether an operand comes from memory, or from a register that is set in more than one way.
func dependsOnPath(code []*machine.Instruction, access *machine.Instruction) bool {
	writers := map[name][]*machine.Instruction{}
	for _, in := range code {
		for _, register := range registersOf(in, isa.Write) {
			writers[register] = append(writers[register], in)
		}
	}
	var pending []name
	for _, o := range access.View.Operands() {
		if o.Kind() == sem.AddressOperand && o.Base().Kind() == sem.RegisterOperand {
			pending = append(pending, nameOf(o))
		}
	}
	for seen := map[name]bool{}; len(pending) > 0; pending = pending[1:] {
		if register := pending[0]; !seen[register] {
			seen[register] = true
			by := writers[register]
			if len(by) != 1 || by[0].View.IsGuarded() || by[0].Effects.Has(isa.Load|isa.Call) {
				return true
			}
			pending = append(pending, registersOf(by[0], isa.Read)...)
		}
	}
	return false
}

func registersOf(in *machine.Instruction, access isa.Access) (registers []name) {
	if !in.IsWritten() {
		return nil
	}
	for use := range in.View.Names() {
		if use.Access&access != 0 && use.Kind() == sem.RegisterOperand {
			registers = append(registers, nameOf(use.Operand))
		}
	}
	return registers
}

// mayGoRound reports whether a branch leads both to an instruction and, without it, to the end.
func mayGoRound(code []*machine.Instruction, branch int, in *machine.Instruction) bool {
	seen, ends := make([]bool, len(code)), false
	for pending := []int{branch}; len(pending) > 0; pending = pending[1:] {
		if pc := pending[0]; !seen[pc] {
			if seen[pc] = true; pc != in.PC {
				ends = ends || code[pc].Effects.Has(isa.Exit)
				pending = slices.AppendSeq(pending, code[pc].Successors)
			}
		}
	}
	return ends && seen[in.PC]
}
