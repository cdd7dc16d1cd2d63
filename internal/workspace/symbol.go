package workspace

import (
	"strings"
	"unsafe"

	"github.com/ptx-lsp/ptx-lsp/index"
	"github.com/ptx-lsp/ptx-lsp/internal/ide"
	"github.com/ptx-lsp/ptx-lsp/internal/position"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

// A Symbol is a function or variable of a module.
type Symbol struct {
	Name         string
	Display      string // demangled
	Line, Column uint32 // of Name, from 0
	Kind         ide.EntryKind
	Defined      bool // its body or storage is in this module
	Linked       bool // other modules can mean the same by its name
}

// Symbols returns those of the modules of one file. They do not keep its text alive.
func Symbols(file *syntax.File, modules []*index.Index, unit position.Unit) []Symbol {
	var globals []ide.Global
	for _, module := range modules {
		globals = append(globals, ide.NewDocument(module).Globals()...)
	}
	symbols, converter := make([]Symbol, len(globals)), position.NewConverter(file, unit)
	for i, global := range globals {
		line, column := converter.Position(global.NameSpan.Start)
		name := strings.Clone(global.Name)
		display := name
		if global.Display != name {
			display = strings.Clone(global.Display)
		}
		symbols[i] = Symbol{name, display, uint32(line), uint32(column), global.Kind, global.Defined, global.Linked}
	}
	return symbols
}

func sizeOf(symbols []Symbol) int {
	size := len(symbols) * int(unsafe.Sizeof(Symbol{}))
	for _, symbol := range symbols {
		size += len(symbol.Name) + len(symbol.Display)
	}
	return size
}
