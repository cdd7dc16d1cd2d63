package syntax

import "math"

// plainInstruction is a shortcut for the instructions that compilers write most, which it reads from
// the text and not from tokens. It reports whether it applied, and otherwise changes nothing.
//
//	plain   = name { "." word } blanks operand { ", " operand } ";" .
//	operand = leaf | "[" name [ "+" leaf ] "]" | "{" leaf { ", " leaf } "}" .
//	leaf    = name | [ "-" ] integer | float .
func (p *parser) plainInstruction() bool {
	if p.tok != tName {
		return false
	}
	src, first, i := p.src, len(p.nodes), p.end
	for i+1 < len(src) && src[i] == '.' && classes[src[i+1]]&classWord != 0 {
		i = p.skip(i+2, classWord)
	}
	opcodeEnd := i
	for i < len(src) && (src[i] == ' ' || src[i] == '\t') {
		i++
	}
	p.nodes = append(p.nodes, node{start: uint32(p.start), kind: Instruction}, node{start: uint32(p.start), end: uint32(opcodeEnd), size: 1, kind: Opcode})
	if i == opcodeEnd {
		i = notPlain
	}
	if i = p.plainList(i, true); i == notPlain || p.at(i) != ';' {
		p.nodes = p.nodes[:first]
		return false
	}
	p.end = p.closeAt(first, i+1)
	p.next()
	return true
}

// notPlain stands for an offset where the shortcut has failed. It lies past any text.
const notPlain = math.MaxInt

// plainList returns the end of some operands, or of the leaves of a vector.
func (p *parser) plainList(i int, mayNest bool) int {
	for src := p.src; i < len(src); i += len(", ") {
		switch first := len(p.nodes); {
		case src[i] == '%' && i+1 < len(src) && classes[src[i+1]]&classWord != 0: // A register, without the call of plainLeaf.
			start := i
			i = p.skip(i+2, classWord)
			p.nodes = append(p.nodes, node{start: uint32(start), end: uint32(i), size: 1, kind: Name})
		case src[i] == '[' && mayNest:
			i = p.plainAddress(i)
		case src[i] == '{' && mayNest:
			p.nodes = append(p.nodes, node{start: uint32(i), kind: Vector})
			if i = p.plainList(i+1, false); p.at(i) != '}' {
				return notPlain
			}
			i = p.closeAt(first, i+1)
		default:
			i = p.plainLeaf(i)
		}
		if i >= len(src)-1 || src[i] != ',' || src[i+1] != ' ' {
			return i
		}
	}
	return notPlain
}

func (p *parser) plainAddress(i int) int {
	first := len(p.nodes)
	p.nodes = append(p.nodes, node{start: uint32(i), kind: Address})
	if i = p.plainLeaf(i + 1); i == notPlain || p.nodes[first+1].kind != Name {
		return notPlain
	}
	if p.at(i) == '+' {
		p.wrap(first+1, Binary)
		p.nodes[first+1].operator = '+'
		if i = p.plainLeaf(i + 1); i == notPlain || p.nodes[len(p.nodes)-1].kind != Integer {
			return notPlain
		}
		p.closeAt(first+1, i)
	}
	if p.at(i) != ']' {
		return notPlain
	}
	return p.closeAt(first, i+1)
}

func (p *parser) plainLeaf(i int) (end int) {
	first, kind := len(p.nodes), Name
	switch c := p.at(i); {
	case classes[c]&classDigit != 0:
		var t token
		if t, end = p.number(i); t == tBadNumber {
			return notPlain
		}
		kind = t.kind()
	case c == '-' && p.is(i+1, classDigit):
		p.nodes = append(p.nodes, node{start: uint32(i), kind: Unary, operator: '-'})
		if end = p.plainLeaf(i + 1); end == notPlain || p.nodes[first+1].kind != Integer {
			return notPlain
		}
		return p.closeAt(first, end)
	case classes[c]&classLetter != 0 && c != 'W', (c == '%' || c == '$' || c == '_') && p.is(i+1, classWord): // WARP_SZ is no name.
		end = p.skip(i+1, classWord)
	default:
		return notPlain
	}
	p.nodes = append(p.nodes, node{start: uint32(i), end: uint32(end), size: 1, kind: kind})
	return end
}

func (p *parser) closeAt(id, end int) int {
	p.nodes[id].end, p.nodes[id].size = uint32(end), uint32(len(p.nodes)-id)
	return end
}
