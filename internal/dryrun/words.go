package dryrun

import (
	"cmp"
	"encoding/binary"
	"slices"

	"github.com/ptx-lsp/ptx-lsp/index"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/internal/machine"
	"github.com/ptx-lsp/ptx-lsp/internal/sem"
)

// A word is an integer in a parameter that the kernel loads, and that no comment states.
type word struct {
	parameter, offset, bytes int
	use                      use
	bit                      machine.Guesses
}

// A use is what a kernel does with a word. A later one outweighs an earlier.
type use uint8

const (
	passedOn use = iota
	asSize
	asPointer
	asSharedPointer
	asDescriptor // which cannot be guessed
)

const (
	// Each size has a bit of its own, and those past the last share it.
	sizeBits                   = 58
	anySize    machine.Guesses = 1<<sizeBits - 1
	anyPointer machine.Guesses = 1 << sizeBits
)

// A name is a register or variable.
type name struct {
	symbol index.Symbol
	member int
}

func nameOf(o sem.Operand) name { return name{o.Base().Name().Symbol, o.Base().Member()} }

// wordsOf reads the kernel from top to bottom, and follows each word through copies and sums.
func wordsOf(p *machine.Program, parameters []sem.Variable, isStated func(parameter int) bool) []word {
	type place struct{ parameter, offset int }
	var words []word
	places, holds := map[name]place{}, map[name][]int{}
	followed := map[string]bool{} // spares most operands a lookup
	follow := func(o sem.Operand) name {
		followed[o.Base().Text()] = true
		return nameOf(o)
	}
	for i, parameter := range parameters {
		if !isStated(i) {
			places[name{symbol: parameter.Symbol}], followed[parameter.Symbol.Name()] = place{parameter: i}, true
		}
	}
	load := func(at place, t isa.Type, into sem.Operand) {
		w := word{parameter: at.parameter, offset: at.offset, bytes: t.Bits() / 8}
		if w.bytes != 4 && w.bytes != 8 || t.Class() == isa.Float || w.offset < 0 || int64(w.offset+w.bytes) > parameters[w.parameter].Bytes() {
			return
		}
		i := slices.IndexFunc(words, func(other word) bool {
			return other.parameter == w.parameter && other.offset < w.offset+w.bytes && w.offset < other.offset+other.bytes
		})
		if i < 0 {
			if pointer, ok := parameters[w.parameter].Pointer(); ok && pointer.Space == ".shared" {
				w.use = asSharedPointer
			}
			i, words = len(words), append(words, w)
		}
		holds[follow(into)] = []int{i}
	}
	for _, in := range p.Code {
		if !in.IsWritten() { // the kernel ends
			break
		}
		for i, o := range in.View.Operands() {
			if !followed[o.Base().Text()] || i == 0 && o.Kind() != sem.AddressOperand || !o.Base().Name().IsDeclared() {
				continue
			}
			from, to := nameOf(o), in.View.At(0)
			if at, ok := places[from]; ok {
				at.offset += int(o.Offset())
				switch {
				case in.Action == isa.DoLoad && to.Kind() == sem.VectorOperand:
					for n, element := range to.Elements() {
						load(place{at.parameter, at.offset + n*in.Types[0].Bits()/8}, in.Types[0], element)
					}
				case in.Action == isa.DoLoad:
					load(at, in.Types[0], to)
				case in.Action == isa.DoMov || in.Action == isa.DoToGeneric:
					places[follow(to)] = at
				case in.Action == isa.DoAdd:
					if n, ok := in.View.At(2).Integer(); ok {
						places[follow(to)] = place{at.parameter, at.offset + int(n)}
					}
				}
			}
			held := holds[from]
			if len(held) == 0 {
				continue
			}
			if (in.Action == isa.DoMov || in.Action == isa.DoAdd) && to.Kind() == sem.RegisterOperand && len(holds[nameOf(to)]) < 4 {
				holds[follow(to)] = append(holds[nameOf(to)], held...)
			}
			// Of the words in a sum, only the first that is no size is taken for the address.
			w := &words[held[max(0, slices.IndexFunc(held, func(i int) bool { return words[i].use != asSize }))]]
			w.use = max(w.use, useIn(in, o, w.bytes*8 == cmp.Or(p.Module.AddressSize, 32)))
		}
	}
	words = slices.DeleteFunc(words, func(w word) bool { return w.use == asDescriptor })
	sizes := 0
	for i := range words {
		w := &words[i]
		if w.bit = anyPointer; w.use == passedOn && w.bytes == 8 {
			w.use = asPointer
		} else if w.use <= asSize {
			w.use, w.bit = asSize, 1<<min(sizes, sizeBits-1)
			sizes++
		}
	}
	return words
}

func useIn(in *machine.Instruction, o sem.Operand, mayPoint bool) use {
	switch in.Action {
	case isa.DoWgmma, isa.DoTcgen05Mma, isa.DoTcgen05MmaWs, isa.DoTcgen05Copy:
		return asDescriptor
	case isa.DoMulLo, isa.DoMulHi, isa.DoMulWide, isa.DoShl, isa.DoShr, isa.DoDiv, isa.DoRem, isa.DoMin, isa.DoMax, isa.DoCvt:
		return asSize
	case isa.DoMadLo:
		if o.Node != in.View.At(3).Node {
			return asSize
		}
	case isa.DoSetp:
		if r := in.Comparison().Relation; r != isa.Equal && r != isa.Less|isa.Greater {
			return asSize
		}
	}
	if mayPoint && in.Space().Base() != isa.Shared && (o.Kind() == sem.AddressOperand || in.Action == isa.DoFromGeneric || in.Action == isa.DoToGeneric) {
		return asPointer
	}
	return passedOn
}

// sharedStride is the room for each parameter that points into shared memory.
const sharedStride = 32 << 10

// arguments puts the buffers into memory, and returns the parameters with what is guessed about them.
func (s *search) arguments(memory *machine.Memory, sizes *sizes) (arguments [][]byte, guessed []machine.Word) {
	binding, _ := s.stated.Sketch(s.program.Module, s.program.Kernel) // it was tried before
	arguments = binding.AllocateUnknown(memory)
	for i, parameter := range s.parameters {
		if arguments[i] == nil {
			arguments[i] = make([]byte, parameter.Bytes())
			guessed = append(guessed, machine.Word{Parameter: i, Size: len(arguments[i]), Unknown: true})
		}
	}
	shared := s.program.DynamicShared()
	for _, w := range s.words {
		var value uint64
		switch w.use {
		case asSharedPointer:
			value, shared = shared, shared+sharedStride
		case asPointer:
			value = memory.Allocate(machine.Buffer{Name: binding.NameAt(w.parameter), Open: true})
		default:
			value = sizes.of(w.bit)
		}
		copy(arguments[w.parameter][w.offset:][:w.bytes], binary.LittleEndian.AppendUint64(nil, value))
		guessed = append(guessed, machine.Word{Parameter: w.parameter, Offset: w.offset, Size: w.bytes, Guessed: w.bit})
	}
	return arguments, guessed
}
