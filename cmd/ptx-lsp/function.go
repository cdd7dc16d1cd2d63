package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ptx-lsp/ptx-lsp/index"
	"github.com/ptx-lsp/ptx-lsp/internal/mangled"
	"github.com/ptx-lsp/ptx-lsp/internal/spell"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

// findBody accepts the name that the source gives a function, or a part of a name, since mangled ones are too long to type.
func findBody(file *syntax.File, wanted string) (*index.Index, index.Scope, error) {
	type candidate struct {
		name   string
		module *index.Index
		body   index.Scope
	}
	var names []string
	var own, partial []candidate
	for _, text := range file.Modules() {
		module := index.Build(text)
		for body := range module.Functions() {
			function, ok := body.Function()
			if !ok || !body.Brace().Exists() {
				continue
			}
			switch name := function.Name(); {
			case name == wanted:
				return module, body, nil
			case slices.ContainsFunc(slices.Concat(own, partial), func(c candidate) bool { return c.name == name }):
			case mangled.Own(name) == wanted:
				own = append(own, candidate{name, module, body})
			case strings.Contains(name, wanted), strings.Contains(mangled.Full(name), wanted):
				partial = append(partial, candidate{name, module, body})
			default:
				names = append(names, mangled.Own(name))
			}
		}
	}
	if own != nil {
		partial = own
	}
	switch nearest := spell.Nearest(wanted, slices.Values(names)); {
	case len(partial) == 1:
		return partial[0].module, partial[0].body, nil
	case len(partial) > 1:
		a, b := partial[0].name, partial[1].name
		if first, second := mangled.Display(a), mangled.Display(b); first != second {
			a, b = first, second
		}
		return nil, index.Scope{}, fmt.Errorf("%q is a part of %d names, such as %s and %s", wanted, len(partial), a, b)
	case len(nearest) > 0:
		return nil, index.Scope{}, fmt.Errorf("no function %q is defined; did you mean %s?", wanted, nearest[0])
	default:
		return nil, index.Scope{}, fmt.Errorf("no function %q is defined (ptx-lsp stats lists them)", wanted)
	}
}
