package isa

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// An operandParser reads the operands of a row, with its variables bound as in a match.
// Without a match it still yields names and shapes, but no types or lengths.
type operandParser struct {
	text  string
	match *Match
}

func parseOperands(form *Form, match *Match) []*Operand {
	defer blame(&form.place)
	p := operandParser{form.operands, match}
	if p.text == "" {
		return nil
	}
	operands := p.list()
	if p.text != "" {
		panic(fmt.Sprintf("unexpected %q", p.text))
	}
	return operands
}

// list = entry { "," entry } .  entry = [ variable "?" ] pair .
func (p *operandParser) list() []*Operand {
	var operands []*Operand
	for more := true; more; more = p.accept(",") {
		p.text = strings.TrimLeft(p.text, " ")
		variable := ""
		if n := nameLength(p.text); n > 0 && strings.HasPrefix(p.text[n:], "?") {
			variable, p.text = p.text[:n], p.text[n+1:]
		}
		if variable != "" && p.match != nil && p.match.Word(variable) == "" {
			p.skipPair()
			continue
		}
		o := p.pair()
		if variable != "" && p.match == nil {
			o.Optional = true
		}
		operands = append(operands, o)
	}
	return operands
}

// skipPair passes over an absent operand, whose type may come from the slot that is empty.
func (p *operandParser) skipPair() {
	unbound := operandParser{text: p.text}
	unbound.pair()
	p.text = unbound.text
}

// pair = operand [ "|" operand ] .
func (p *operandParser) pair() *Operand {
	first := p.operand()
	if !p.accept("|") {
		return first
	}
	return &Operand{Name: first.Name, Kind: Pair, Access: first.Access, Parts: []*Operand{first, p.operand()}}
}

// operand = [ ">" | "<>" ] [ name ":" ] kind { "/" kind } [ "?" ] .
func (p *operandParser) operand() *Operand {
	head := Operand{Access: Read}
	if p.accept("<>") {
		head.Access = Read | Write
	} else if p.accept(">") {
		head.Access = Write
	}
	if head.Name = p.name(); head.Name != "" {
		p.expect(":")
	}
	first := p.kind(head)
	for last := first; p.accept("/"); last = last.Or {
		last.Or = p.kind(head)
	}
	first.Optional = p.accept("?")
	return first
}

// kind = "[" list "]" | base [ "+" ] [ "*" factor ] [ "(" attributes ")" ] .
func (p *operandParser) kind(o Operand) *Operand {
	if p.accept("[") {
		o.Kind, o.Parts = Tuple, p.list()
		p.expect("]")
		return &o
	}
	byVariable := p.text != "" && isUpper(p.text[0])
	switch base := p.word(); base {
	case "imm":
		o.Kind = Immediate
	case "addr":
		o.Kind = Address
	case "label":
		o.Kind = Label
	case "any":
		o.Kind = Unchecked
	default:
		var ok bool
		if o.Type, ok = ParseType(base); !ok && p.match != nil {
			panic(fmt.Sprintf("%q is not a type", base))
		}
	}
	if p.accept("+") {
		o.Flags |= Wider
	}
	if p.accept("*") {
		o.Count = int(p.factor())
	}
	if p.accept("(") {
		for !p.accept(")") {
			p.attribute(&o)
			p.accept(" ")
		}
	}
	if byVariable && !o.Flags.Has(Fixed) {
		o.Flags |= Loose
	}
	return &o
}

// attribute = flag | range | "." selector | space .  range = factor [ ".." [ factor ] [ " by " factor ] ] .
func (p *operandParser) attribute(o *Operand) {
	switch {
	case p.accept("."):
		end := strings.IndexAny(p.text, " )")
		o.Selectors, p.text = append(o.Selectors, p.text[:end]), p.text[end:]
	case isDigit(p.text[0]) || p.text[0] == '-' || p.text[0] == '(':
		r := Range{Min: p.factor(), Step: 1}
		r.Max = r.Min
		if p.accept("..") {
			r.Max = math.MaxInt64
			if p.text[0] != ' ' && p.text[0] != ')' {
				r.Max = p.factor()
			}
		}
		if p.accept(" by ") {
			r.Step = p.factor()
		}
		o.Ranges = append(o.Ranges, r)
	default:
		word := p.word()
		if flag, ok := flagsByName[word]; ok && (o.Kind != Address || word != "const") {
			o.Flags |= flag
		} else if o.Kind != Address {
			panic(fmt.Sprintf("unknown attribute %q", word))
		} else if space, _, _ := strings.Cut(word, "::"); space != "" {
			o.Spaces = append(o.Spaces, space)
		}
	}
}

// sum = product { ( "+" | "-" ) product } .
func (p *operandParser) sum() int64 {
	n := p.product()
	for {
		switch {
		case p.accept("+"):
			n += p.product()
		case p.accept("-"):
			n -= p.product()
		default:
			return n
		}
	}
}

// product = factor { ( "*" | "/" ) factor } .
func (p *operandParser) product() int64 {
	n := p.factor()
	for {
		switch {
		case p.accept("*"):
			n *= p.factor()
		case p.accept("/"):
			n /= max(p.factor(), 1)
		default:
			return n
		}
	}
}

// factor = "(" sum ")" | "-" factor | word .  A word counts as the first number in it, or zero.
func (p *operandParser) factor() int64 {
	if p.accept("(") {
		n := p.sum()
		p.expect(")")
		return n
	}
	if p.accept("-") {
		return -p.factor()
	}
	return int64(numberIn(p.word()))
}

// word reads a name, or a variable with an optional field, and returns what it stands for.
func (p *operandParser) word() string {
	name := p.name()
	if name == "" {
		panic(fmt.Sprintf("expected a name at %q", p.text))
	}
	if !isUpper(name[0]) {
		return name
	}
	field := ""
	if !strings.HasPrefix(p.text, "..") && p.accept(".") {
		field = p.name()
	}
	if p.match == nil {
		return ""
	}
	return p.match.field(name, field)
}

func (p *operandParser) name() string {
	name := p.text[:nameLength(p.text)]
	p.text = p.text[len(name):]
	return name
}

func (p *operandParser) accept(prefix string) (ok bool) {
	p.text, ok = strings.CutPrefix(p.text, prefix)
	return ok
}

func (p *operandParser) expect(prefix string) {
	if !p.accept(prefix) {
		panic(fmt.Sprintf("expected %q at %q", prefix, p.text))
	}
}

// numberIn returns the first number in a word: 4 for "v4", 2 for "a2d".
func numberIn(word string) int {
	digits := strings.TrimLeftFunc(word, func(r rune) bool { return r < '0' || r > '9' })
	rest := strings.TrimLeft(digits, "0123456789")
	n, _ := strconv.Atoi(digits[:len(digits)-len(rest)]) // No digits mean zero.
	return n
}
