package syntax

import (
	"iter"
	"sort"
)

// Span is the bytes from Start up to, not including, End.
type Span struct{ Start, End int }

// Contains reports whether a cursor at offset touches the span, at either end too.
func (s Span) Contains(offset int) bool { return s.Start <= offset && offset <= s.End }

// Node is a handle on a statement or a part of one. Pass it by value.
// The zero Node has kind [None], no text and no children.
type Node struct {
	c     *chunk
	base  uint32 // of the chunk in the file
	id    uint32
	limit uint32 // the id past the last sibling
}

// node is the stored form. Nodes lie in preorder and hold no pointers.
type node struct {
	start, end uint32 // in the chunk
	size       uint32 // of the subtree, this node included
	kind       Kind
	operator   token
	broken     bool
	hasBody    bool
}

// Exists reports whether n is not the zero Node.
func (n Node) Exists() bool { return n.c != nil }

// Kind returns what n is.
func (n Node) Kind() Kind {
	if n.c == nil {
		return None
	}
	return n.c.nodes[n.id].kind
}

// Span returns where n lies in its file. A statement includes its semicolon.
func (n Node) Span() Span {
	if n.c == nil {
		return Span{}
	}
	stored := &n.c.nodes[n.id]
	return Span{int(n.base + stored.start), int(n.base + stored.end)}
}

// Text returns the source text of n.
func (n Node) Text() string {
	if n.c == nil {
		return ""
	}
	stored := &n.c.nodes[n.id]
	return n.c.text[stored.start:stored.end]
}

// First returns the first child of n, or the zero Node.
func (n Node) First() Node {
	if n.c == nil {
		return Node{}
	}
	size := n.c.nodes[n.id].size
	if size == 1 {
		return Node{}
	}
	return Node{n.c, n.base, n.id + 1, n.id + size}
}

// Next returns the following sibling of n, or the zero Node. The siblings of a
// statement are those in its [Chunk]; [File.Statements] crosses chunks.
func (n Node) Next() Node {
	if n.c == nil {
		return Node{}
	}
	n.id += n.c.nodes[n.id].size
	if n.id >= n.limit {
		return Node{}
	}
	return n
}

// Children iterates over the children of n.
func (n Node) Children() iter.Seq[Node] {
	return func(yield func(Node) bool) {
		for child := n.First(); child.Exists() && yield(child); {
			child = child.Next()
		}
	}
}

// NumChildren counts the children of n.
func (n Node) NumChildren() int {
	count := 0
	for child := n.First(); child.Exists(); child = child.Next() {
		count++
	}
	return count
}

// Child returns the first child of the given kind, or the zero Node.
func (n Node) Child(kind Kind) Node {
	child := n.First()
	for child.Exists() && child.Kind() != kind {
		child = child.Next()
	}
	return child
}

// Walk iterates over n and all below it, in source order, parents first.
func (n Node) Walk() iter.Seq[Node] {
	return func(yield func(Node) bool) { _ = n.Exists() && n.walk(yield) }
}

func (n Node) walk(yield func(Node) bool) bool {
	if !yield(n) {
		return false
	}
	for child := n.First(); child.Exists(); child = child.Next() {
		if !child.walk(yield) {
			return false
		}
	}
	return true
}

// Operator returns the operator of a [Unary], [Binary] or [Guard], or "".
func (n Node) Operator() string {
	if n.c == nil {
		return ""
	}
	return n.c.nodes[n.id].operator.spelling()
}

// Keyword returns the text of a [Keyword], or of the one that starts a
// [Directive], with its dot. It returns "" for other nodes.
func (n Node) Keyword() string {
	switch n.Kind() {
	case Keyword:
		return n.Text()
	case Directive:
		return n.First().Text()
	default:
		return ""
	}
}

// Attribute returns the child of a [Function] or [Variable] whose
// [Node.Keyword] is word, such as ".extern" or ".align", or the zero Node.
func (n Node) Attribute(word string) Node {
	for child := n.First(); child.Exists() && child.Kind() != Declarator; child = child.Next() {
		if child.Keyword() == word {
			return child
		}
	}
	return Node{}
}

// DeclaratorAt returns the [Declarator] in the statement n whose name starts at
// offset, and the [Variable] that it is a part of, or else zero Nodes. It is
// quick however many names n declares.
func (n Node) DeclaratorAt(offset int) (variable, declarator Node) {
	if n.c == nil {
		return Node{}, Node{}
	}
	// Nodes lie in preorder, so their starts never fall.
	below := n.c.nodes[n.id+1 : n.id+n.c.nodes[n.id].size]
	i := sort.Search(len(below), func(i int) bool { return int(n.base+below[i].start) >= offset })
	if i == len(below) || below[i].kind != Declarator || int(n.base+below[i].start) != offset {
		return Node{}, Node{}
	}
	id := n.id + 1 + uint32(i)
	variable = n
	if n.Kind() != Variable {
		list := n.First()
		for list.id+n.c.nodes[list.id].size <= id {
			list = list.Next()
		}
		for variable = (Node{n.c, n.base, id, list.id + n.c.nodes[list.id].size}); variable.Kind() != Variable; {
			variable.id--
		}
	}
	return variable, Node{n.c, n.base, id, variable.id + n.c.nodes[variable.id].size}
}

// HasBody reports whether n is the header of a function definition, and not a prototype.
func (n Node) HasBody() bool { return n.c != nil && n.c.nodes[n.id].hasBody }

// Broken reports whether n is a statement with a syntax error; see [Node.Err].
func (n Node) Broken() bool { return n.c != nil && n.c.nodes[n.id].broken }

// Words iterates over the tokens of n without comments, at file offsets.
// For an [Opcode] these are its name and then each modifier, with its dot.
func (n Node) Words() iter.Seq[Token] {
	return func(yield func(Token) bool) {
		start := n.Span().Start
		for word := range Tokens(n.Text()) {
			word.Span = Span{start + word.Span.Start, start + word.Span.End}
			if word.Kind != Comment && !yield(word) {
				return
			}
		}
	}
}
