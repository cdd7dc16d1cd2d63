package hazard

import (
	"github.com/ptx-lsp/ptx-lsp/internal/ir"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
)

// The phases of an operation that completes in a group. The low bits count the commits since it began.
const (
	maxCommits phase = 6
	waitedPast phase = 8  // a wait has come that left it pending
	landed     phase = 15 // it is complete for its own thread
)

func (ph phase) commits() phase { return ph &^ waitedPast }

// advanceGroup follows the commit_group and wait_group of a protocol.
func advanceGroup(p *pass, at ir.InstrID, ph phase, protocol isa.Protocol) phase {
	switch op := p.Opcode(at); {
	case ir.IsCall(op):
		return settled
	case op.Plays(protocol, isa.StepWait):
		if allowed, ok := p.ConstantOf(p.Operand(at, 0)); !ok || int64(ph.commits()) > allowed {
			return settled
		}
		return ph | waitedPast
	case !op.Plays(protocol, isa.StepCommit):
		return ph
	case ph.commits() == maxCommits:
		return settled // The pipeline is deeper than we count.
	default:
		return ph + 1
	}
}

// whyPending words what a group still lacks.
func whyPending(ph phase, family string) string {
	switch {
	case ph.commits() == 0:
		return "no " + family + ".commit_group and " + family + ".wait_group have come since"
	case ph&waitedPast == 0:
		return "no " + family + ".wait_group has come since"
	default:
		return "the " + family + ".wait_group between lets its group stay pending"
	}
}
