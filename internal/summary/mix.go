package summary

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/ptx-lsp/ptx-lsp/internal/ir"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
)

// Count is how often one kind of instruction is written.
type Count struct {
	Kind
	Count int
}

// Kind is an instruction's name without modifiers, and for one that moves data, where and how much.
type Kind struct {
	Name   string
	Space  string // that it names, or "generic"; of a copy, the destination
	Source string // of a copy
	Bytes  int64  // for each lane; zero if that is no constant
}

// String reads "ld.global 16B", with the spaces in the order of PTX.
func (k Kind) String() string {
	text := k.Name
	for _, space := range []string{k.Space, k.Source} {
		if space != "" {
			text += "." + space
		}
	}
	if k.Bytes > 0 {
		text += fmt.Sprintf(" %dB", k.Bytes)
	}
	return text
}

func mix(f *ir.Func) []Count {
	counts := map[Kind]int{}
	for at := range f.ImpliedReturn() {
		if kind := kindOf(f, at); kind.Name != "" {
			counts[kind]++
		}
	}
	mix := make([]Count, 0, len(counts))
	for kind, count := range counts {
		mix = append(mix, Count{kind, count})
	}
	slices.SortFunc(mix, func(a, b Count) int {
		return cmp.Or(b.Count-a.Count, cmp.Compare(a.Name, b.Name), cmp.Compare(a.Space, b.Space), cmp.Compare(a.Source, b.Source), cmp.Compare(b.Bytes, a.Bytes))
	})
	return mix
}

func kindOf(f *ir.Func, at ir.InstrID) Kind {
	op := f.Opcode(at)
	kind := Kind{Name: op.Name}
	for _, operand := range op.Layout {
		m := operand.Memory
		switch {
		case m == nil || m.Mbarrier || m.Space == isa.TensorMemory:
		case kind.Space != "":
			kind.Source = m.Space.Base().String()
		case m.SizeOperand != "":
			kind.Space = m.Space.Base().String()
			if size, constant := f.View(at).Operand(m.SizeOperand).Integer(); constant {
				kind.Bytes = max(0, size)
			}
		default:
			kind.Space, kind.Bytes = m.Space.Base().String(), int64(m.Bytes)
		}
	}
	return kind
}
