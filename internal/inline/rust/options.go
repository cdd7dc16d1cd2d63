package rust

import (
	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/inline/host"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

var promises = []struct {
	option   string
	forbids  isa.Effects
	ofMemory bool
}{
	{"pure", isa.Store | isa.Barrier | isa.Volatile | isa.SideEffect, false},
	{"nomem", isa.Load | isa.Store | isa.Barrier | isa.SideEffect, true},
	{"readonly", isa.Store, true},
}

func (r *reading) readOptions() {
	pure := r.option("pure")
	r.Volatile = pure.Text == ""
	hasMemoryOption := false
	for _, p := range promises {
		option := r.option(p.option)
		if option.Text == "" {
			continue
		}
		promise := host.Promise{Forbids: p.forbids, OfMemory: p.ofMemory, Words: "under " + p.option}
		if r.Volatile || !p.ofMemory { // pure cannot stand alone.
			promise.Fix = diag.Fix{Title: "Remove " + p.option, Edits: []syntax.Edit{diag.Replace(option.Span, "")}, Certain: true}
		}
		r.Promises, hasMemoryOption = append(r.Promises, promise), hasMemoryOption || p.ofMemory
	}
	if !r.Volatile && !hasMemoryOption && !r.MoreOperands && r.option("$").Text == "" {
		r.mistakes.Add(diag.Error, host.BadConstraint, host.Span{Start: pure.Start, End: pure.Start + len(pure.Text)}, "pure needs nomem or readonly beside it")
	}
}

// option returns the zero Token for one that is not given. The span includes the comma that would be left over without it.
func (r *reading) option(name string) host.Token {
	for _, list := range r.options {
		if at := list.Index(name); at >= 0 {
			option := list[at]
			option.End = max(option.End, list.At(at+1).End, list.At(at+2).Start)
			return option
		}
	}
	return host.Token{}
}
