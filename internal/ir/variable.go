package ir

import (
	"github.com/ptx-lsp/ptx-lsp/index"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/internal/sem"
)

// Variable is a variable in memory that a function names.
type Variable struct {
	Symbol   index.Symbol
	Size     int64 // 0 if it is decided elsewhere
	Align    int64
	Space    isa.Space
	IsExtern bool

	stride int64      // the size of one element
	result RegisterID // stands for a return parameter, or None
}

func variableOf(symbol index.Symbol) Variable {
	symbol, _ = symbol.Definition()
	v := sem.VariableOf(symbol)
	return Variable{
		Symbol: symbol, Size: max(0, v.Bytes()), Align: max(1, v.Align), Space: spaceOf(symbol), IsExtern: v.IsExtern(),
		stride: v.ElementBytes(), result: None,
	}
}

// spaceOf returns Generic for a symbol that has no address.
func spaceOf(symbol index.Symbol) isa.Space {
	space, _ := isa.ParseSpace(symbol.Space())
	return space.Base()
}

// IsDynamic reports whether the launch decides the size and place of v.
func (v *Variable) IsDynamic() bool { return v.Space == isa.Shared && v.IsExtern }

// IsParameter reports whether v is one that the function is given.
func (v *Variable) IsParameter() bool { return v.Symbol.Kind() == index.Parameter }
