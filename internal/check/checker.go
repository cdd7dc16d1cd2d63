package check

import (
	"slices"
	"strings"
	"sync"

	"github.com/ptx-lsp/ptx-lsp/index"
	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/sem"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

// checker walks the statements of one chunk.
//
// A verdict may rest on the statement, its neighbours up to a semicolon, the
// module, the header of its function, and whatever lookup returns. Update knows
// when those change. Wording, notes and fixes may read anything.
type checker struct {
	*module
	statement syntax.Node
	last      syntax.Node // the statement before in the chunk; see previous
	scope     index.Scope
	function  index.Symbol // valid if inFunction

	inFunction bool // false too in a body whose header is garbled
	inBody     bool
	inKernel   bool

	reader sem.Reader

	base      int // the start of the chunk
	uses      filter
	marks     []mark
	unmarked  int
	positions []uint64
	overruns  []overrun
	repeats   repeats
	reported  int // how many findings the statement has so far

	needs *needs // if not nil, gates are collected and not enforced

	wording      bool // findings are wanted in full; skip costly advice otherwise
	findings     diag.List
	adviceBudget int
	result       *Result
	growths      map[index.Symbol]growth
}

// idleCheckers saves allocating half as many bytes as the file has.
var idleCheckers = sync.Pool{New: func() any { return new(checker) }}

func scanChunk(m *module, i int) *chunkResult {
	chunk := m.Index.File().Chunk(i)
	c := idleCheckers.Get().(*checker)
	defer func() {
		*c = checker{}
		idleCheckers.Put(c)
	}()
	c.start(m)
	c.base = chunk.Span().Start
	if i == 0 {
		c.header()
	}
	scopeKnown := false
	for s := chunk.First(); s.Exists(); s = s.Next() {
		if !scopeKnown || !c.keepsScope(s) {
			c.enter(s)
			scopeKnown = c.keepsScope(s)
		}
		c.check(s)
	}
	slices.Sort(c.positions)
	return &chunkResult{c.relativeMarks(), c.unmarked, slices.Compact(c.positions), c.overruns, c.uses}
}

func (c *checker) start(m *module) {
	c.module = m
	c.reader.Reset(m.Module)
	c.reader.Watcher = &c.uses
}

// keepsScope spares the commonest statements the search for their scope.
func (c *checker) keepsScope(s syntax.Node) bool {
	switch s.Kind() {
	case syntax.Instruction, syntax.Label:
		return true
	case syntax.Variable:
		return !c.scope.Damaged() // Where a "}" is missing, one can end the function.
	default:
		word := s.Keyword()
		return word == ".loc" || word == ".b8" || word == ".pragma"
	}
}

// enter finds the scope of a statement.
func (c *checker) enter(s syntax.Node) {
	scope := c.Index.ScopeAt(s.Span().Start)
	if scope == c.scope {
		return
	}
	c.scope, c.inBody = scope, scope.Outermost().Kind() == index.FunctionScope
	c.function, c.inFunction = scope.Function()
	c.inKernel = c.inFunction && c.function.Kind() == index.Kernel
	if c.inFunction {
		c.uses.addName(c.function.Name())
	}
}

func (c *checker) check(s syntax.Node) {
	c.last, c.statement, c.reported = c.statement, s, 0
	if s.Broken() {
		c.broken(s)
		return
	}
	switch s.Kind() {
	case syntax.Instruction:
		if c.inBody || c.outsideBody(s) {
			c.instruction(s)
		}
	case syntax.Label:
		c.label(s)
	case syntax.Variable:
		c.variable(sem.Declaration{Node: s})
	case syntax.Function:
		c.functionHeader(sem.Signature{Node: s})
	case syntax.Directive:
		c.directive(sem.Directive{Node: s})
	case syntax.BlockOpen, syntax.BlockClose:
		c.brace(s)
	default:
	}
}

// previous returns the statement before, unless a semicolon, and so perhaps the
// end of a chunk, lies between.
func (c *checker) previous() syntax.Node {
	if strings.HasSuffix(c.last.Text(), ";") {
		return syntax.Node{}
	}
	return c.last
}

// constant evaluates a constant operand, and reports why if it has no value.
func (c *checker) constant(n syntax.Node) (syntax.Constant, bool) {
	value, err := n.Constant()
	if err != nil {
		c.errorf(diag.Code(err.Code), err.Span, "%s", err.Message)
	}
	return value, err == nil
}
