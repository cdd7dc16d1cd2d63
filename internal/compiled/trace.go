package compiled

import (
	"regexp"
	"slices"
	"strings"

	"github.com/ptx-lsp/ptx-lsp/index"
	"github.com/ptx-lsp/ptx-lsp/internal/lineinfo"
	"github.com/ptx-lsp/ptx-lsp/internal/mangled"
	"github.com/ptx-lsp/ptx-lsp/internal/sem"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

// A tracer follows places in the PTX back to the source. It belongs to one goroutine.
type tracer struct {
	*Unit
	table *lineinfo.Table
	// inlined is keyed by the label of a function's name. It is filled on first use.
	inlined map[string]*inlinedFunction
}

// An inlinedFunction is what the .loc directives of a module tell of one.
type inlinedFunction struct {
	lines  map[int64]bool // that have code
	hasAsm bool
}

func (u *Unit) newTracer() *tracer { return &tracer{Unit: u, table: lineinfo.Of(u.module())} }

// A step is one call in a chain of inlined calls, or the code at its start.
type step struct {
	sourceLine
	frame lineinfo.Frame
}

// chain returns the origin of a place in the PTX, innermost first. It is empty if none is known.
func (t *tracer) chain(offset int) []step {
	body := t.module().ScopeAt(offset).Outermost()
	if symbol, ok := t.module().DeclaredAt(offset); ok {
		if sem.IsFunction(symbol) {
			body = symbol.Body()
		} else if declared := t.declarationOf(symbol); declared.source != nil {
			return []step{{sourceLine: declared}}
		}
	}
	if chain := t.steps(t.table.Near(offset)); chain != nil {
		return chain
	}
	if header := t.headerOf(body); header.source != nil {
		return []step{{sourceLine: header}}
	}
	return nil
}

func (t *tracer) steps(frames []lineinfo.Frame) (chain []step) {
	for _, frame := range frames {
		if file := t.sources.at(frame.File); file != nil && frame.Line > 0 && frame.Line <= file.File().NumLines() {
			chain = append(chain, step{sourceLine{file, frame.Line - 1, max(0, frame.Column-1)}, frame})
		}
	}
	return chain
}

// headerOf returns the line with the name of a function, which its first .loc gives.
func (t *tracer) headerOf(body index.Scope) sourceLine {
	if body.Kind() != index.FunctionScope {
		return sourceLine{}
	}
	for statement := range t.module().File().StatementsIn(body.Span()) {
		if statement.Keyword() == ".loc" {
			if chain := t.steps(t.table.At(statement.Span().Start)); chain != nil {
				return chain[len(chain)-1].sourceLine
			}
		}
	}
	return sourceLine{}
}

// declarationOf searches the text for a variable in GPU memory, since PTX gives it no line.
// One in a function is sought from there on.
func (t *tracer) declarationOf(variable index.Symbol) sourceLine {
	space := map[string]string{".shared": "__shared__", ".const": "__constant__", ".global": "__device__"}[variable.Space()]
	at := t.headerOf(variable.Scope().Outermost())
	isLocal := at.source != nil
	if !isLocal {
		at.source = t.sources.at(t.sources.main)
	}
	if space == "" || at.source == nil {
		return sourceLine{}
	}
	declaration := regexp.MustCompile(`^[^/]*` + space + `[^;]*\b` + regexp.QuoteMeta(mangled.Own(variable.Name())) + `\s*[\[,;=]`)
	for ; at.line < at.File().NumLines(); at.line++ {
		if text := at.File().Line(at.line); declaration.MatchString(text) {
			return at
		} else if isLocal && strings.HasPrefix(text, "}") {
			break
		}
	}
	return sourceLine{}
}

// choose returns the step that matters: the innermost that lies in the user's
// own code and in no wrapper. In a library's own kernel, that is the outermost.
func (t *tracer) choose(chain []step) int {
	if i := slices.IndexFunc(chain, func(s step) bool { return !s.isLibrary && !t.inWrapper(s) }); i >= 0 {
		return i
	}
	return len(chain) - 1
}

// inWrapper reports whether a step lies in an inlined function of one line, or in one that does little but an asm statement.
func (t *tracer) inWrapper(s step) bool {
	const linesRoundAsm = 4 // such as an address, the statement, its operands and a return
	if t.inlined == nil {
		t.readInlined()
	}
	function := t.inlined[inlinedName(s.frame.Loc)]
	return function != nil && (len(function.lines) <= 1 || function.hasAsm && len(function.lines) <= linesRoundAsm)
}

func (t *tracer) readInlined() {
	t.inlined = map[string]*inlinedFunction{}
	ptx := t.PTX.File()
	var current *inlinedFunction
	end := 0
	for statement := range ptx.Statements() {
		if current != nil && strings.Contains(ptx.Slice(syntax.Span{Start: end, End: statement.Span().Start}), "// begin inline asm") {
			current.hasAsm = true
		}
		if end = statement.Span().End; statement.Keyword() != ".loc" {
			continue
		}
		name, line := inlinedName(statement), sem.Directive{Node: statement}.Loc().Line
		if current = t.inlined[name]; current == nil && name != "" {
			current = &inlinedFunction{lines: map[int64]bool{}}
			t.inlined[name] = current
		}
		if current != nil && line > 0 {
			current.lines[line] = true
		}
	}
}

func inlinedName(loc syntax.Node) string {
	return sem.Directive{Node: loc}.Loc().Function.Node.Text()
}
