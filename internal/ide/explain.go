package ide

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/internal/spell"
)

// Explain returns the documentation of an instruction with any number of its
// modifiers, or of a directive, type, special register, target or version.
func Explain(topic string) (Text, error) {
	var nowhere Document
	register, _, _ := strings.Cut(topic, ".")
	for _, text := range [...]Text{
		nowhere.explainOpcode(topic),
		nowhere.describeWord(topic),
		nowhere.describeSpecial(isa.LookupSpecial(register)),
		describeVersion(topic),
		nowhere.describeWord("." + topic),
	} {
		if text.Plain != "" {
			return text, nil
		}
	}
	return Text{}, unknownTopic(topic)
}

func (d Document) explainOpcode(opcode string) Text {
	spelling := isa.Lookup(opcode)
	var text Text
	switch op, words := spelling.Op, spelling.Words(); {
	case len(spelling.Matches) > 0 && len(words) > 0:
		m := spelling.Matches[0]
		text = Paragraphs(d.describeMatch(m, nil, Text{}), glossary(op, words))
	case op != nil && formsTaking(op, words) != nil:
		text = Paragraphs(d.describeOp(op, words, math.MaxInt32), glossary(op, op.Modifiers()))
	}
	if family := describeOpFamily(opcode); family.Plain != "" {
		text = Paragraphs(text, sentence("Instructions that start with %v:", code(opcode)), family)
	}
	return text
}

// glossary explains modifiers, apart from types and shapes, which explain themselves.
func glossary(op *isa.Op, words []string) Text {
	var entries []Text
	for _, word := range words {
		_, isType := isa.ParseType(word)
		if _, _, _, isShape := isa.ParseShape(word); !isType && !isShape && !op.Hides(word) && op.Meaning(word) != "" {
			entries = append(entries, sentence("%v: %v", code("."+word), op.Meaning(word)))
		}
	}
	return bullets(entries)
}

func unknownTopic(topic string) error {
	if op := isa.Lookup(topic).Op; op != nil {
		return fmt.Errorf("no form of %s is spelt %q; ptx-lsp doc %[1]s lists them", op.Name, topic)
	}
	known := isa.OpNames()
	for _, directive := range isa.Directives(^isa.Place(0)) {
		known = append(known, directive.Name)
	}
	for _, special := range isa.SpecialRegisters() {
		known = append(known, special.Name)
	}
	if nearest := spell.Nearest(topic, slices.Values(known)); nearest != nil {
		return fmt.Errorf("nothing in PTX is called %q; did you mean %s?", topic, isa.OneOf(nearest))
	}
	return fmt.Errorf("nothing in PTX is called %q", topic)
}

// Topics lists every instruction with a line on what it does.
func Topics() Text {
	var lines []Text
	for _, name := range isa.OpNames() {
		lines = append(lines, sentence("%v: %v.", code(name), firstSentence(isa.LookupOp(name).Doc)))
	}
	return join("\n", lines...)
}
