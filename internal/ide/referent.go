package ide

import (
	"iter"
	"strconv"

	"github.com/ptx-lsp/ptx-lsp/index"
	"github.com/ptx-lsp/ptx-lsp/internal/sem"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

// A referent is what a name stands for. Names mean the same if their referents are equal.
type referent struct {
	index.Symbol     // the first declaration
	member       int // of a range, or noMember
}

const noMember = -1

func (r referent) String() string {
	if r.member == noMember {
		return r.Name()
	}
	return r.Name() + strconv.Itoa(r.member)
}

// A mention is a name in the text.
type mention struct{ name, parent, statement syntax.Node }

func (m mention) declares() bool {
	kind := m.parent.Kind()
	return kind == syntax.Declarator || kind == syntax.Label || kind == syntax.Function
}

// inDebugInfo reports whether the name is in a .loc or in the data of a .section.
func (m mention) inDebugInfo() bool {
	return m.statement.Keyword() == ".loc" || isData(m.statement)
}

func isData(statement syntax.Node) bool {
	word := statement.Keyword()
	return word == ".b8" || word == ".b16" || word == ".b32" || word == ".b64"
}

// mentions yields the names in a statement.
func mentions(statement syntax.Node) iter.Seq[mention] {
	return func(yield func(mention) bool) { yieldMentions(statement, statement, yield) }
}

func yieldMentions(parent, statement syntax.Node, yield func(mention) bool) bool {
	for child := parent.First(); child.Exists(); child = child.Next() {
		if child.Kind() == syntax.Name && !yield(mention{child, parent, statement}) || !yieldMentions(child, statement, yield) {
			return false
		}
	}
	return true
}

// mentionAt returns the name that a cursor touches, at either end too.
func (d Document) mentionAt(offset int) (mention, bool) {
	for _, at := range [...]int{offset, max(0, offset-1)} {
		path := d.file().Path(at)
		if last := len(path) - 1; last > 0 && path[last].Kind() == syntax.Name && path[last].Span().Contains(offset) {
			return mention{path[last], path[last-1], path[0]}, true
		}
	}
	return mention{}, false
}

func (d Document) referentAt(offset int) (mention, referent, bool) {
	m, ok := d.mentionAt(offset)
	if !ok {
		return m, referent{}, false
	}
	r, ok := d.resolve(m)
	return m, r, ok
}

func (d Document) resolve(m mention) (referent, bool) {
	symbol, ok := d.lookup(m)
	if !ok && m.inDebugInfo() {
		symbol, ok = d.inAnyFunction(m.name.Text())
	}
	if !ok {
		return referent{}, false
	}
	r := referent{firstDeclaration(symbol), noMember}
	if isRange(symbol) && !m.declares() {
		_, r.member, _ = index.SplitMember(m.name.Text())
	}
	return r, true
}

// lookup is the quick part of resolve.
func (d Document) lookup(m mention) (index.Symbol, bool) {
	name, at := m.name.Text(), m.name.Span().Start
	if m.declares() {
		return d.Index.DeclaredAt(at)
	}
	if m.inDebugInfo() {
		if label, ok := d.Index.DebugLabel(name); ok {
			return label, true
		}
	}
	if symbol, ok := d.Index.Resolve(name, at); ok {
		return symbol, true
	}
	// A use before its declaration is an error, but the reader still wants to get there.
	return d.Index.Module().Declared(name)
}

// inAnyFunction serves debug sections, which name the labels and variables of functions from outside.
func (d Document) inAnyFunction(name string) (index.Symbol, bool) {
	for symbol := range d.Index.Symbols() {
		if symbol.Name() == name && !isRange(symbol) && !isRegister(symbol) {
			return symbol, true
		}
	}
	return index.Symbol{}, false
}

func firstDeclaration(symbol index.Symbol) index.Symbol {
	for first := range symbol.Declarations() {
		return first
	}
	return symbol
}

func isRange(symbol index.Symbol) bool {
	_, ok := symbol.Range()
	return ok
}

func isRegister(symbol index.Symbol) bool { return symbol.Space() == ".reg" }

func isLabel(symbol index.Symbol) bool {
	return index.Label <= symbol.Kind() && symbol.Kind() <= index.CallPrototype
}

// isLinked reports whether other modules can mean the same thing by the symbol's name.
func isLinked(symbol index.Symbol) bool {
	if symbol.Scope().Kind() != index.ModuleScope {
		return false
	}
	linkage := sem.Declaration{Node: symbol.Declaration()}.Linkage()
	// The launch provides dynamic shared memory under any name.
	return linkage != "" && (linkage != ".extern" || symbol.Space() != ".shared" || !sem.ShapeOf(symbol).IsOpenArray())
}

// extent returns all the text of a symbol: a function with its body, a variable with its type.
// Names that share a declaration do not share its text, because editors sort and nest by these spans.
func extent(symbol index.Symbol) syntax.Span {
	declaration := symbol.Declaration()
	span := declaration.Span()
	if sem.IsFunction(symbol) {
		span.End = max(span.End, symbol.Body().Span().End)
	} else if declarator := symbol.Declarator(); declarator.Exists() {
		if declarator.Span() != declaration.Child(syntax.Declarator).Span() {
			span.Start = declarator.Span().Start
		}
		if declarator.Next().Exists() {
			span.End = declarator.Span().End
		}
	} else if symbol.Kind() == index.Variable {
		return symbol.Span() // It stands after a syntax error.
	}
	return span
}
