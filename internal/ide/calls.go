package ide

import (
	"context"

	"github.com/ptx-lsp/ptx-lsp/index"
	"github.com/ptx-lsp/ptx-lsp/internal/sem"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

// A Call is a function at the other end of some calls, and the names in the caller that make them.
type Call struct {
	Function Entry
	Sites    []syntax.Span
}

// FunctionAt returns the function that the name at offset stands for, or else the one around offset.
func (d Document) FunctionAt(offset int) (Entry, bool) {
	function, ok := d.functionAt(offset)
	if !ok {
		return Entry{}, false
	}
	return entryFor(function), true
}

func (d Document) functionAt(offset int) (index.Symbol, bool) {
	function, ok := d.Index.ScopeAt(offset).Function()
	if _, r, named := d.referentAt(offset); named && sem.IsFunction(r.Symbol) {
		function, ok = r.Symbol, true
	}
	if !ok || function.Name() == "" {
		return function, false
	}
	function, _ = function.Definition()
	return function, true
}

// Callers returns the functions of this module that may call the one at offset.
func (d Document) Callers(ctx context.Context, offset int) ([]Call, error) {
	function, ok := d.functionAt(offset)
	if !ok {
		return nil, nil
	}
	edges, err := d.callEdges(ctx, d.whole())
	return groupCalls(edges, func(e callEdge) (index.Symbol, bool) { return e.caller, e.callee == function }), err
}

// Callees returns the functions that the one at offset may call.
func (d Document) Callees(ctx context.Context, offset int) ([]Call, error) {
	function, ok := d.functionAt(offset)
	if !ok {
		return nil, nil
	}
	edges, err := d.callEdges(ctx, function.Body().Span())
	return groupCalls(edges, func(e callEdge) (index.Symbol, bool) { return e.callee, true }), err
}

type callEdge struct {
	caller, callee index.Symbol // definitions, where there are any
	site           syntax.Span
}

func (d Document) callEdges(ctx context.Context, within syntax.Span) ([]callEdge, error) {
	return search[callEdge]{within, callOp().Name, func(edges []callEdge, statement syntax.Node) []callEdge {
		caller, ok := d.Index.ScopeAt(statement.Span().Start).Function()
		if !ok || caller.Name() == "" || !isCall(statement.Child(syntax.Opcode).Text()) {
			return edges
		}
		for operand := range statement.Children() {
			if operand.Kind() == syntax.Name {
				for _, callee := range d.callable(mention{operand, statement, statement}) {
					edges = append(edges, callEdge{caller, callee, operand.Span()})
				}
			}
		}
		return edges
	}}.in(ctx, d.file())
}

// callable returns the function that an operand of call names, or those in the list or table that it names.
func (d Document) callable(operand mention) []index.Symbol {
	symbol, ok := d.lookup(operand)
	if !ok {
		return nil
	}
	candidates, list := []index.Symbol{symbol}, symbol.Declarator().Child(syntax.Initializer)
	if symbol.Kind() == index.CallTargets {
		list = sem.DirectiveOf(symbol).Node
	}
	for m := range mentions(list) {
		if listed, ok := d.lookup(m); ok {
			candidates = append(candidates, listed)
		}
	}
	var functions []index.Symbol
	for _, candidate := range candidates {
		if sem.IsFunction(candidate) {
			definition, _ := candidate.Definition()
			functions = append(functions, definition)
		}
	}
	return functions
}

// groupCalls gathers the sites of the wanted edges under the function at their far end.
func groupCalls(edges []callEdge, farEnd func(callEdge) (function index.Symbol, wanted bool)) []Call {
	var calls []Call
	places := map[index.Symbol]int{}
	for _, edge := range edges {
		function, wanted := farEnd(edge)
		if !wanted {
			continue
		}
		i, seen := places[function]
		if !seen {
			i, places[function] = len(calls), len(calls)
			calls = append(calls, Call{Function: entryFor(function)})
		}
		calls[i].Sites = append(calls[i].Sites, edge.site)
	}
	return calls
}
