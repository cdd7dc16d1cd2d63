// Package facts says what is true of a function whenever it runs: what its registers hold, which of
// them differ between threads, which are live, and which conditions can hold together.
//
// A fact is computed when it is first asked for. Where the package cannot tell, or the function's budget
// has run out, it answers "unknown". It never reports.
package facts

import "github.com/ptx-lsp/ptx-lsp/internal/ir"

// Facts is a function, with what has been found out about it. Like that, it belongs to one goroutine.
type Facts struct {
	*ir.Func

	values    []Value // by DefID; nil until they are asked for
	valueless bool    // the budget did not suffice for them
	inspected []bool  // by VariableID
	launch    *Launch
	rows      *rows
	buffer    []Value // the memory of values, which outlives them
}

// Of returns the facts of a function for which [ir.Func.Link] has succeeded.
func Of(f *ir.Func) *Facts { return &Facts{Func: f} }

// Reset makes f the facts of another function, in the same memory.
func (f *Facts) Reset(function *ir.Func) {
	*f = Facts{Func: function, rows: f.rows, buffer: f.buffer}
}

// Fork returns the same facts for each of count goroutines; see [ir.Func.Fork].
func (f *Facts) Fork(count int) []*Facts {
	f.needValues()
	forks := make([]*Facts, count)
	for i := range forks {
		forks[i] = new(*f)
		forks[i].Func, forks[i].rows = f.Func.Fork(count), nil
	}
	return forks
}
