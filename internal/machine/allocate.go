package machine

import (
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/internal/sem"
)

// maxVariableBytes is the most that the .global variables of a program take together.
const maxVariableBytes = 1 << 30

// allocate makes the module's variables and the kernel's parameters.
func (r *run) allocate() (err error) {
	defer catch(&err)
	all, total := &r.program.variables, int64(0)
	region := func(v *variable, base uint64) *Region {
		region := &Region{Name: v.name(), Span: v.Symbol.Span(), Space: v.space, Base: base + v.offset}
		if region.Open = r.Guess != nil && v.space == isa.Global && (v.IsExtern() || !v.Initializer().Exists()); region.Open {
			return region
		}
		if total += v.Bytes(); total > maxVariableBytes {
			panic(limitAt(v.Symbol.Span(), "the variables of the module take more than %d bytes", maxVariableBytes))
		}
		region.Data = make([]byte, v.Bytes())
		if r.Guess != nil && v.space == isa.Const && !v.Initializer().Exists() { // the host fills it
			region.fillStates(unknown)
		}
		return region
	}
	for _, v := range all.global {
		r.variables = append(r.variables, r.memory.add(region(v, 0)))
	}
	r.allocateGridWorkspace()
	for _, v := range all.constant {
		r.constants = append(r.constants, region(v, constBase))
	}
	for i, v := range all.parameter {
		r.parameters = append(r.parameters, region(v, paramBase))
		if i < len(r.Arguments) {
			copy(r.parameters[i].Data, r.Arguments[i])
		}
	}
	for i, v := range all.global {
		r.initialize(r.variables[i], v)
	}
	for i, v := range all.constant {
		r.initialize(r.constants[i], v)
	}
	if r.Guess != nil {
		for _, region := range r.memory.regions {
			region.IsWatched = region.Open && r.Guess.ReportsUnwritten
		}
		for _, word := range r.Guess.Words {
			parameter := r.parameters[word.Parameter]
			if word.Unknown {
				parameter.setState(uint64(word.Offset), word.Size, unknown)
			} else {
				parameter.setState(uint64(word.Offset), word.Size, known)
			}
			for i := 0; word.Guessed != 0 && i < word.Size; i += 4 {
				parameter.setGuessed(uint64(word.Offset+i), word.Guessed)
			}
		}
	}
	return nil
}

func (r *run) initialize(region *Region, v *variable) {
	if !v.Initializer().Exists() || region.Open {
		return
	}
	image := v.Image()
	copy(region.Data, image.Bytes)
	for _, relocation := range image.Relocations {
		if address, ok := r.addressOfSymbol(relocation); ok && region.holds(region.Base+uint64(relocation.Offset), relocation.Size) {
			region.store(uint64(relocation.Offset), relocation.Size, relocation.Value(address))
		}
	}
}

func (r *run) addressOfSymbol(relocation sem.Relocation) (address uint64, ok bool) {
	symbol := relocation.Symbol
	if sem.IsFunction(symbol) {
		return r.program.byName[symbol.Name()].address, true
	}
	if definition, ok := symbol.Definition(); ok {
		symbol = definition
	}
	v := r.program.variables.byKey[slotKey{symbol: symbol}]
	if v == nil || v.space != isa.Global && v.space != isa.Const {
		return 0, false
	}
	return r.addressOf(v) + r.window*bit(relocation.Generic && v.space == isa.Const), true
}

func (r *run) addressOf(v *variable) uint64 {
	switch v.space {
	case isa.Const:
		return constBase + v.offset
	case isa.Param:
		return paramBase + v.offset
	default:
		return r.variables[v.offset].Base
	}
}
