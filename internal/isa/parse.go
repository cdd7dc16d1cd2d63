package isa

import (
	"fmt"
	"slices"
	"strings"
)

// An opParser reads the lines of one op.
type opParser struct {
	op     *Op
	common *tableFile
	place  string
	note   string // for the rows that follow
	manual string // likewise
	quirks bool   // likewise
}

func parseOp(name string, b block, common *tableFile) *Op {
	op := &Op{
		Name:    name,
		Family:  strings.TrimSuffix(b.file.name, ".isa"),
		scopes:  [3]*definitions{{}, &b.file.definitions, &common.definitions},
		takes:   map[string]bool{},
		classes: map[string]int{},
	}
	p := opParser{op: op, common: common}
	defer blame(&p.place)
	p.block(b)

	class := firstListedClass
	for _, scope := range slices.Backward(op.scopes[:]) {
		for _, words := range scope.ordered {
			for word := range strings.FieldsSeq(p.expand(words)) {
				op.classes[word] = class
			}
			class++
		}
	}
	return op
}

// blame, when deferred, adds a place in the table to a panic.
func blame(place *string) {
	if mistake := recover(); mistake != nil {
		panic(fmt.Sprintf("%s: %v", *place, mistake))
	}
}

// block reads indented lines. One that is indented by more than two spaces continues the last.
func (p *opParser) block(b block) {
	lines := strings.Split(b.body, "\n")
	for i := 0; i < len(lines); i++ {
		p.place = fmt.Sprintf("%s:%d", b.file.name, b.line+i)
		start := i
		for i+1 < len(lines) && strings.HasPrefix(lines[i+1], "   ") {
			i++
		}
		if line := oneLine(strings.Join(lines[start:i+1], " ")); line != "" && line[0] != '#' {
			p.line(line, b.file)
		}
	}
}

func (p *opParser) line(line string, file *tableFile) {
	keyword, rest := cutWord(line)
	switch keyword {
	case "doc":
		p.op.Doc = rest
	case "does":
		p.op.Action = parseAction(rest)
	case "protocol":
		p.op.parseProtocol(strings.Fields(rest))
	case "note":
		p.note = rest
	case "quirks":
		p.quirks = true
	case "manual":
		p.manual = manualURL + rest
		if p.op.Manual == "" {
			p.op.Manual = p.manual
		}
	case "use":
		macro, ok := file.macros[rest]
		if !ok {
			macro, ok = p.common.macros[rest]
		}
		if !ok {
			panic(fmt.Sprintf("no rows named %q", rest))
		}
		p.block(macro)
	case "effects", "implies", "reads", "writes", "updates", "signals", "check", "@", "!":
		p.condition(line)
	case "with":
		p.condition(rest)
	default:
		if !p.op.scopes[0].define(keyword, rest) {
			p.row(line)
		}
	}
}

// row = slots "|" operands clauses .
func (p *opParser) row(line string) {
	modifiers, rest, ok := strings.Cut(line, "|")
	if !ok {
		panic("a row needs a | before its operands")
	}
	operands, clauses := p.clauses(rest)
	form := &Form{Op: p.op, Note: p.note, Manual: p.manual, Quirk: p.quirks, operands: p.expand(operands), clauses: clauses, place: p.place}
	for _, text := range splitWords(modifiers) {
		form.Slots = append(form.Slots, p.slot(text))
	}
	p.op.addForm(form)
}

// slot = [ variable "=" ] ( word | "$" set | "{" words "}" | "[" words "]" ) .
func (p *opParser) slot(text string) Slot {
	var s Slot
	if name, rest, ok := strings.Cut(text, "="); ok && isUpper(name[0]) && !strings.Contains(name, ":") {
		s.variable, text = name, rest
	}
	s.Optional = text[0] == '['
	for choice := range strings.FieldsSeq(p.expand(strings.Trim(text, "[]{}"))) {
		word, values, hasValues := strings.Cut(choice, "=")
		s.Words = append(s.Words, word)
		if hasValues {
			if s.values == nil {
				s.values = map[string][]string{}
			}
			s.values[word] = strings.Split(values, "=")
		}
	}
	return s
}

// condition = { [ "!" ] slot } clauses .
func (p *opParser) condition(line string) {
	modifiers, clauses := p.clauses(line)
	c := condition{clauses: clauses}
	for _, text := range splitWords(modifiers) {
		if rest, negated := strings.CutPrefix(text, "!"); negated {
			c.absent = append(c.absent, p.slot(rest).Words)
		} else {
			c.present = append(c.present, p.slot(text).Words)
		}
	}
	p.op.conditions = append(p.op.conditions, c)
}

func startsClause(word string) bool {
	_, isObjection := verdictsByName[word]
	_, isMemory := memoryVerbs[word]
	return isObjection || isMemory || word == "@" || word == "!" || word == "effects" || word == "implies" || word == "check"
}

// clauses reads the clauses at the end of a line, and returns what precedes them.
func (p *opParser) clauses(line string) (head string, c clauses) {
	words := splitWords(line)
	for end := len(words); ; end = len(words) {
		start := end - 1
		for start >= 0 && !startsClause(words[start]) {
			start--
		}
		if start < 0 {
			return strings.Join(words, " "), c
		}
		p.clause(&c, words[start], words[start+1:])
		words = words[:start]
	}
}

func (p *opParser) clause(c *clauses, keyword string, words []string) {
	switch keyword {
	case "@":
		c.gate = c.gate.And(p.gate(words))
	case "effects":
		c.effects |= parseEffects(strings.Join(words, " "))
	case "implies":
		c.implied = append(c.implied, words...)
	case "reads", "writes", "updates", "signals":
		c.effects |= memoryVerbs[keyword].effects
		c.memory = append(c.memory, memoryClause{keyword, words[0], words[1:]})
	case "check":
		c.operandRules = append(c.operandRules, words...)
	case "!":
		for _, name := range words {
			rule, ok := rules[name]
			if !ok {
				panic(fmt.Sprintf("no rule named %q", name))
			}
			c.rules = append(c.rules, rule)
		}
	default:
		if len(words) == 0 || words[0][0] != '"' || len(words) > 1 && words[1] != "when" {
			panic("expected " + keyword + ` "message" [when gate]`)
		}
		objection := Objection{Verdict: verdictsByName[keyword], Message: strings.Trim(words[0], `"`)}
		if len(words) > 1 {
			objection.When = p.gate(words[2:])
		}
		c.objections = append(c.objections, objection)
	}
}

func (p *opParser) gate(words []string) Gate {
	return MustGate(p.expand(strings.Join(words, " ")))
}

// expand replaces each $name by the text of that set.
func (p *opParser) expand(text string) string {
	before, after, ok := strings.Cut(text, "$")
	if !ok {
		return text
	}
	name := after[:nameLength(after)]
	for _, scope := range p.op.scopes {
		if value, ok := scope.sets[name]; ok {
			return before + p.expand(oneLine(value)+after[len(name):])
		}
	}
	panic(fmt.Sprintf("no set named %q", name))
}

// splitWords splits at the spaces that are outside brackets and quotes.
func splitWords(text string) []string {
	var words []string
	depth, start, quoted := 0, 0, false
	for i, c := range []byte(text + " ") {
		switch {
		case c == '"':
			quoted = !quoted
		case quoted:
		case c == '(' || c == '[' || c == '{':
			depth++
		case c == ')' || c == ']' || c == '}':
			depth--
		case c == ' ' && depth == 0:
			if i > start {
				words = append(words, text[start:i])
			}
			start = i + 1
		}
	}
	if depth != 0 || quoted {
		panic("a bracket or quote is not closed")
	}
	return words
}

func isUpper(c byte) bool { return 'A' <= c && c <= 'Z' }

func isNameByte(c byte) bool { return isDigit(c) || isUpper(c) || 'a' <= c && c <= 'z' || c == '_' }

func nameLength(text string) int {
	n := 0
	for n < len(text) && isNameByte(text[n]) {
		n++
	}
	return n
}
