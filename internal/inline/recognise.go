package inline

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/internal/spell"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

// A verdict says how sure we are that a template is PTX. Later ones are surer.
type verdict uint8

const (
	foreign     verdict = iota // for another GPU
	unreadable                 // a marker, other data, or the first letters of PTX: it gets assists and no findings
	ptxOnDevice                // it could be for a CPU too, as "ret;" or "mov %0, 1;" could
	ptx
)

// recognise judges a template by its opcodes. One that only PTX has is enough. One that is
// a slip away from PTX is enough unless the statement has a trait of another processor.
func recognise(bare *syntax.File, hasForeignOperand bool) verdict {
	// A final ; marks code. A leading one is a comment for AMD.
	text := strings.TrimSpace(bare.Text())
	isTerminated := strings.HasSuffix(strings.TrimRight(text, "} \t\r\n"), ";") && text[0] != ';'
	result, misspelt, strange := ptxOnDevice, 0, 0
	for s := range bare.Statements() {
		opcode := s.Child(syntax.Opcode).Text()
		stem, _, dotted := strings.Cut(opcode, ".")
		switch {
		case s.Attribute(".reg").Exists() || dotted && len(isa.Lookup(opcode).Matches) > 0:
			return ptx
		case strings.Contains(stem, "_"): // s_waitcnt, v_mov_b32
			result = foreign
		case dotted && isMisspeltPTX(opcode, isTerminated):
			misspelt++
		case s.Kind() == syntax.Bad, s.Kind() == syntax.Instruction && vocabularies()[stem] == nil:
			if strange++; !isTerminated && (s.Broken() || s.Kind() == syntax.Bad) {
				result = min(result, unreadable)
			}
		}
	}
	if misspelt > strange && result != foreign && !hasForeignOperand {
		return ptx
	}
	return result
}

var typeShape = regexp.MustCompile(`^[bsuf]\d\d$`)

// isMisspeltPTX must refuse the dotted opcodes of other processors, which no list can hold:
// add.w, fence.tso, cvt.s.w, vadd.f32, fcvt.ps.f16, ee.vadds.s32, ld.nram.gdram.
func isMisspeltPTX(opcode string, isTerminated bool) bool {
	words := strings.Split(opcode, ".")
	stem, modifiers := words[0], words[1:]
	known := vocabularies()[stem]
	if known == nil {
		return isTerminated && slices.ContainsFunc(spell.Nearest(stem, maps.Keys(vocabularies())), func(meant string) bool {
			return len(isa.Lookup(meant+opcode[len(stem):]).Matches) > 0
		})
	}
	if stem[0] == 'v' && stem != "vote" && len(modifiers) < 3 {
		return false // Arm's vector instructions have the names of the video ones, with fewer types.
	}
	const longestOnCPUs = 3
	right, wrong := 0, 0
	for _, modifier := range modifiers {
		_, isType := isa.ParseType(modifier)
		isType = isType || isTerminated && typeShape.MatchString(modifier)
		switch isLong := len(modifier) > longestOnCPUs; {
		case isType, known[modifier] && (isLong || isTerminated && len(modifiers) > 1), isLong && len(spell.Nearest(modifier, maps.Keys(known))) > 0:
			right++
		case !known[modifier]:
			wrong++
		}
	}
	return right > 0 && right >= wrong
}

// vocabularies has, for the first word of each opcode, all words that can follow it.
var vocabularies = sync.OnceValue(func() map[string]map[string]bool {
	all := map[string]map[string]bool{}
	for _, name := range isa.OpNames() {
		words := strings.Split(name, ".")
		if all[words[0]] == nil {
			all[words[0]] = map[string]bool{}
		}
		for _, word := range slices.Concat(words[1:], isa.LookupOp(name).Modifiers()) {
			all[words[0]][word] = true
		}
	}
	return all
})
