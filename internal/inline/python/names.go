package python

import (
	"slices"
	"strings"

	"github.com/ptx-lsp/ptx-lsp/internal/inline/host"
)

// A scope is a module, a class or a function. It errs towards taking a word for bound,
// which only makes a hole of it.
type scope struct {
	outer    *scope
	isClass  bool
	bindings map[string][]binding // in the order of the text
	shared   map[string]bool      // the names that global or nonlocal lets others bind
}

// A binding gives a name a value, or adds to it.
type binding struct {
	place               // of its statement
	from    int         // the offset from which it holds
	value   host.Tokens // nil unless it is a plain assignment
	appends bool        // with +=
}

// A statement is the part of a line between semicolons.
type statement struct {
	place
	tokens host.Tokens
}

func newScope(outer *scope, isClass bool) *scope {
	return &scope{outer, isClass, map[string][]binding{}, map[string]bool{}}
}

func readStatements(lines []line) (statements []statement) {
	current := &block{scope: newScope(nil, false), indent: -1}
	for _, l := range lines {
		var previous *block
		for l.indent <= current.indent {
			previous, current = current, current.outer
		}
		mayNest := current.depth < deepestBlock
		definition := l.tokens[:min(2, len(l.tokens))].Index("def", "class")
		if definition >= 0 && mayNest { // Its body may be on the same line.
			current = current.open(l, previous)
			current.define(l.tokens[definition:])
		}
		for _, tokens := range l.tokens.Split(";") {
			s := statement{place{block: current, offset: tokens.Span().Start}, tokens}
			s.readBindings()
			statements = append(statements, s)
		}
		if definition < 0 && mayNest && l.tokens.At(len(l.tokens)-1).Text == ":" {
			current = current.open(l, previous)
		}
	}
	return statements
}

// define makes b the body of a function or a class.
func (b *block) define(header host.Tokens) {
	statement{place: place{block: b.outer, offset: header[0].Start}}.bindAll(header[1:min(2, len(header))])
	b.scope = newScope(b.scope, header[0].Text == "class")
	for _, parameter := range header.At(header.Index("(")).Inner.Split(",") {
		statement{place: place{block: b, offset: header[0].Start}}.bindAll(until(parameter, ":", "="))
	}
}

func (s statement) readBindings() {
	tokens := s.tokens
	first, at := tokens.At(0).Text, slices.IndexFunc(tokens, isAssignment)
	if first == "from" || first == "import" {
		s.readImport(tokens[tokens.Index("import")+1:])
		return
	}
	visit(tokens, s.readInnerBinding)
	isAnnotated := tokens.At(1).Text == ":" && !slices.Contains([]string{"else", "try", "except", "finally"}, first)
	switch operator := tokens.At(at).Text; {
	case first == "global" || first == "nonlocal":
		for _, name := range tokens[1:] {
			for outer := s.scope; outer != nil; outer = outer.outer {
				outer.shared[name.Text] = true
			}
		}
	case (operator == "=" || operator == "+=") && (at == 1 || isAnnotated) && tokens[at+1:].Index("=") < 0:
		s.bind(first, binding{from: tokens.Span().End, value: tokens[at+1:], appends: operator == "+="})
	case first == "case":
		s.bindAll(tokens)
	default:
		for i, t := range slices.Backward(tokens) {
			if isAssignment(t) {
				s.bindAll(tokens[:i])
				break
			}
		}
	}
}

func isAssignment(t host.Token) bool {
	return t.Kind == host.Symbol && strings.HasSuffix(t.Text, "=") && !slices.Contains([]string{"==", "!=", "<=", ">=", ":="}, t.Text)
}

// readImport binds an alias to the name that it is for, so that a call through it is known.
func (s statement) readImport(names host.Tokens) {
	if names.At(0).Kind == host.Group {
		names = names[0].Inner
	}
	for _, name := range names.Split(",") {
		if at := name.Index("as"); at > 0 {
			s.bind(name.At(at+1).Text, binding{from: s.offset, value: host.Tokens{{Text: "."}, name[at-1]}})
		} else {
			s.bindAll(name)
		}
	}
}

func (s statement) readInnerBinding(tokens host.Tokens, i int) {
	const longestTargets = 64
	switch after := tokens[i+1 : min(len(tokens), i+longestTargets)]; tokens[i].Text {
	case "for":
		s.bindAll(until(after, "in"))
	case "lambda":
		s.bindAll(until(after, ":"))
	case "as":
		s.bindAll(until(after, ":", ","))
	case ":=":
		s.bindAll(tokens[max(0, i-1):i])
	}
}

func until(tokens host.Tokens, ends ...string) host.Tokens {
	if at := tokens.Index(ends...); at >= 0 {
		return tokens[:at]
	}
	return tokens
}

func (s statement) bind(name string, b binding) {
	b.place = s.place
	s.scope.bindings[name] = append(s.scope.bindings[name], b)
}

// bindAll gives each name among some targets an unknown value.
func (s statement) bindAll(targets host.Tokens) {
	visit(targets, func(tokens host.Tokens, i int) {
		if tokens[i].Kind == host.Word && tokens.At(i-1).Text != "." {
			s.bind(tokens[i].Text, binding{from: s.offset})
		}
	})
}
