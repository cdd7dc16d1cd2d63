package python

import "slices"

// A block is a module, or the lines indented under a header.
type block struct {
	outer  *block
	scope  *scope
	indent int // of its header
	depth  int

	isBranch bool   // of an if statement
	first    *block // branch of that, or else the block itself
}

// A place is where an expression is evaluated.
type place struct {
	*block
	offset int
	// assumed, if not nil, is a block that is known to have run before.
	assumed *block
}

// deepestBlock is the limit of Python itself.
const deepestBlock = 100

// open returns the block under a header that stands in b. Previous is the one that the header ends.
func (b *block) open(header line, previous *block) *block {
	inner := &block{outer: b, scope: b.scope, indent: header.indent, depth: b.depth + 1}
	inner.first = inner
	if keyword := header.tokens[0].Text; keyword == "if" {
		inner.isBranch = true
	} else if (keyword == "elif" || keyword == "else") && previous != nil && previous.isBranch {
		inner.first, inner.isBranch = previous.first, true
	}
	return inner
}

func (b *block) atDepth(depth int) *block {
	for b != nil && b.depth > depth {
		b = b.outer
	}
	return b
}

func (b *block) encloses(other *block) bool { return other.atDepth(b.depth) == b }

// excludes reports whether two blocks lie in different branches of one if statement.
func (b *block) excludes(other *block) bool {
	if other == nil {
		return false
	}
	for b, other = b.atDepth(other.depth), other.atDepth(b.depth); b != other; b, other = b.outer, other.outer {
		if b.first == other.first {
			return true
		}
	}
	return false
}

// follows reports whether a block is sure to have been entered on the way to a place.
func (p place) follows(b *block) bool { return b.encloses(p.block) || b.encloses(p.assumed) }

// reaching returns the bindings that may make the value of a name here, in the order of the text.
// Those that a loop brings round from further down are left out: the others hold in its first round.
func (p place) reaching(name string) (found []binding) {
	const most = 32
	bindings, isOwn := p.lookup(name)
	if !isOwn { // When a function is called is out of sight.
		if len(bindings) == 1 {
			return bindings
		}
		return nil
	}
	past, _ := slices.BinarySearchFunc(bindings, p.offset+1, func(b binding, offset int) int { return b.from - offset })
	for i := past - 1; i >= 0; i-- {
		b := bindings[i]
		if past-i > most {
			return nil
		}
		if b.excludes(p.assumed) {
			continue
		}
		if found = slices.Insert(found, 0, b); !b.appends && p.follows(b.block) {
			break
		}
	}
	return found
}

func (p place) lookup(name string) (_ []binding, isOwn bool) {
	if p.block == nil {
		return nil, false
	}
	for s := p.scope; s != nil && !s.shared[name]; s = s.outer {
		if bindings, ok := s.bindings[name]; ok && (s == p.scope || !s.isClass) {
			return bindings, s == p.scope
		}
	}
	return nil, false
}
