package inline

import (
	"strings"
	"sync"

	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

// A dialect says how sure we are that a template is PTX. Later ones are surer.
type dialect uint8

const (
	foreign     dialect = iota // for a CPU or an AMD GPU, or no assembly at all
	ptxOnDevice                // it could be anything, as "exit;" or "mov %0, 1;" could
	ptx
)

// dialectOf judges a template by its opcodes. One that only PTX has is enough.
func dialectOf(bare *syntax.File) dialect {
	verdict := ptxOnDevice
	for s := range bare.Statements() {
		switch opcode := s.Child(syntax.Opcode).Text(); {
		case s.Attribute(".reg").Exists() || isOnlyPTX(opcode):
			return ptx
		case isAMD(opcode), s.Span().Start == 0 && s.Text() == ";": // ; starts a comment there
			verdict = foreign
		}
	}
	return verdict
}

// isAMD recognises s_waitcnt, v_mov_b32 and the like. PTX has no _ before the first dot.
func isAMD(opcode string) bool {
	stem, _, _ := strings.Cut(opcode, ".")
	return strings.Contains(stem, "_")
}

// isOnlyPTX must pass misspelt PTX, and refuse the dotted opcodes of CPUs:
// add.w, fence.tso, cvt.s.w, add.4s, vadd.f32.
func isOnlyPTX(opcode string) bool {
	stem, modifiers, dotted := strings.Cut(opcode, ".")
	if !dotted {
		return false
	}
	if len(isa.Lookup(opcode).Matches) > 0 {
		return true
	}
	if strings.HasPrefix(stem, "v") && stem != "vote" {
		return false
	}
	const longestOnCPUs = 3
	for modifier := range strings.SplitSeq(modifiers, ".") {
		_, isType := isa.ParseType(modifier)
		if isType || opcodeStems()[stem] && len(modifier) > longestOnCPUs {
			return true
		}
	}
	return false
}

var opcodeStems = sync.OnceValue(func() map[string]bool {
	stems := map[string]bool{}
	for _, name := range isa.OpNames() {
		stem, _, _ := strings.Cut(name, ".")
		stems[stem] = true
	}
	return stems
})
