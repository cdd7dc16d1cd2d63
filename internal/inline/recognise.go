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
	foreign     dialect = iota // for an AMD GPU
	unreadable                 // a marker, other data, or the first letters of PTX: it gets assists and no findings
	ptxOnDevice                // it could be for a CPU too, as "ret;" or "mov %0, 1;" could
	ptx
)

// dialectOf judges a template by its opcodes. One that only PTX has is enough.
func dialectOf(bare *syntax.File) dialect {
	// A final ; marks code. A leading one is a comment for AMD.
	text := strings.TrimSpace(bare.Text())
	isTerminated := strings.HasSuffix(strings.TrimRight(text, "} \t\r\n"), ";") && text[0] != ';'
	verdict := ptxOnDevice
	for s := range bare.Statements() {
		opcode := s.Child(syntax.Opcode).Text()
		stem, _, _ := strings.Cut(opcode, ".")
		switch {
		case s.Attribute(".reg").Exists() || isOnlyPTX(opcode):
			return ptx
		case strings.Contains(stem, "_"): // s_waitcnt, v_mov_b32
			verdict = foreign
		case isTerminated:
		case s.Kind() == syntax.Bad, s.Kind() == syntax.Instruction && s.Broken() && !opcodeStems()[stem]:
			verdict = min(verdict, unreadable)
		}
	}
	return verdict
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
