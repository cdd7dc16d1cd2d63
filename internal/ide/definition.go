package ide

import (
	"github.com/ptx-lsp/ptx-lsp/index"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

// A Link leads from a use to a declaration in the same text.
type Link struct {
	Origin syntax.Span
	Name   syntax.Span // of the declaration
	Whole  syntax.Span // around Name
}

// Definition returns where the name at offset is declared. Of several
// declarations it prefers the one with a body or with storage.
func (d Document) Definition(offset int) (Link, bool) {
	m, r, ok := d.referentAt(offset)
	if !ok {
		return Link{}, false
	}
	definition, _ := r.Definition()
	return Link{m.name.Span(), definition.Span(), extent(definition)}, true
}

// A Linkage is a name that a module shares with others.
type Linkage struct {
	Name    string
	Defined bool // in this module
}

// LinkageAt returns the name at offset if other modules can define or use it.
func (d Document) LinkageAt(offset int) (Linkage, bool) {
	_, r, ok := d.referentAt(offset)
	if !ok {
		return Linkage{}, false
	}
	return linkageOf(r.Symbol)
}

func linkageOf(symbol index.Symbol) (Linkage, bool) {
	definition, defined := symbol.Definition()
	return Linkage{symbol.Name(), defined}, isLinked(definition)
}

// LinkedName returns where this module defines, or else declares, a name that it shares with others.
func (d Document) LinkedName(name string) (offset int, ok bool) {
	symbol, ok := d.Index.Module().Declared(name)
	if !ok {
		return 0, false
	}
	definition, _ := symbol.Definition()
	return definition.Span().Start, isLinked(definition)
}
