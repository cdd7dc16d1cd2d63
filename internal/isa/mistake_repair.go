package isa

import (
	"fmt"
	"slices"
	"strings"
)

// singleChange tries the likelier changes first. Types come last: they say what was meant.
func (d *diagnosis) singleChange() (Mistake, bool) {
	if mistake, ok := d.misplacedWord(); ok {
		return mistake, true
	}
	if mistake, ok := d.wrongDepth(); ok {
		return mistake, true
	}
	if mistake, ok := d.missingWord(); ok {
		return mistake, true
	}
	for _, types := range []bool{false, true} {
		for i := len(d.words) - 1; i > 0; i-- {
			if isTypeName(d.words[i]) != types {
				continue
			}
			if mistake, ok := d.unsuitableWord(i); ok {
				return mistake, true
			}
		}
	}
	return Mistake{}, false
}

func (d *diagnosis) misplacedWord() (Mistake, bool) {
	for from := len(d.words) - 1; from > 0; from-- {
		word, rest := d.words[from], without(d.words, from)
		if isTypeName(word) {
			continue
		}
		if slices.Contains(rest[1:], word) && d.isLegal(rest) {
			mistake := d.blame(from, ".%s is written twice", word)
			mistake.Repairs, mistake.Evident = []string{strings.Join(rest, ".")}, true
			return mistake, true
		}
		for to := from - 1; to > 0; to-- {
			if moved := slices.Insert(slices.Clone(rest), to, word); d.isLegal(moved) {
				mistake := d.blame(from, ".%s must come directly after %s", word, strings.Join(rest[:to], "."))
				mistake.Repairs = []string{strings.Join(moved, ".")}
				mistake.Evident = d.spelling.Op == nil || d.spelling.Op.class(word) == freeClass
				if !mistake.Evident {
					mistake.Message = fmt.Sprintf("the order matters here: write %s", mistake.Repairs[0])
				}
				return mistake, true
			}
		}
	}
	return Mistake{}, false
}

// wrongDepth finds a matrix shape whose K does not suit the types. Twice the right K
// is also what a sparse form takes, but that is less likely to be meant.
func (d *diagnosis) wrongDepth() (Mistake, bool) {
	for i, word := range d.words {
		rows, columns, _, isShape := ParseShape(word)
		if !isShape {
			continue
		}
		choices := slices.DeleteFunc(d.fillers(without(d.words, i), i), func(choice string) bool {
			m, n, _, _ := ParseShape(choice)
			return m != rows || n != columns
		})
		if len(choices) > 0 && d.isLegal(append(slices.Clone(d.words), "sp")) {
			return d.replacement(i, choices), true
		}
	}
	return Mistake{}, false
}

func (d *diagnosis) missingWord() (Mistake, bool) {
	var choices, repairs []string
	for at := 1; at <= len(d.words); at++ {
		for _, word := range d.fillers(d.words, at) {
			repair := newSpelling(insertions(d.words, at, []string{word})[0])
			if !slices.Contains(choices, word) {
				choices, repairs = append(choices, word), append(repairs, d.tidy(repair, word))
			}
		}
	}
	if len(choices) == 0 {
		return Mistake{}, false
	}
	mistake := d.blameAll("%s needs %s", strings.Join(d.words, "."), describeChoices(choices))
	// Any other word, such as .approx or .ftz, says something about the result.
	mistake.Repairs, mistake.Evident = repairs, len(choices) == 1 && (choices[0] == "sync" || choices[0] == "aligned")
	return mistake, true
}

// tidy moves an inserted modifier to where the table has it: after .sync for .aligned.
func (d *diagnosis) tidy(repair *Spelling, word string) string {
	chosen := repair.Matches[0].chosen
	slot := slices.Index(chosen, word)
	if slot < 0 || repair.Op.class(word) != freeClass {
		return repair.Text
	}
	at := strings.Count(repair.Op.Name, ".") + 1
	for _, earlier := range chosen[:slot] {
		at = max(at, slices.Index(d.words, earlier)+1)
	}
	return insertions(d.words, at, []string{word})[0]
}

// unsuitableWord reports a modifier that the op has, but not with the others.
func (d *diagnosis) unsuitableWord(i int) (Mistake, bool) {
	rest := without(d.words, i)
	if d.isLegal(rest) {
		mistake := d.blame(i, "%s does not take .%s", strings.Join(rest, "."), d.words[i])
		mistake.Repairs = []string{strings.Join(rest, ".")}
		return mistake, true
	}
	if mistake, ok := d.wrongSign(); ok {
		return mistake, true
	}
	if choices := d.fillers(rest, i); len(choices) > 0 {
		return d.replacement(i, choices), true
	}
	return Mistake{}, false
}

// wrongSign finds an integer type that is right but for its letter, as in atom.cas.u32.
// That is likelier than a wrong operation.
func (d *diagnosis) wrongSign() (Mistake, bool) {
	isInteger := func(t Type) bool { return t.IsInteger() || t.Class() == Untyped }
	for i, word := range d.words {
		written, _ := ParseType(word)
		if i == 0 || !isInteger(written) {
			continue
		}
		choices := slices.DeleteFunc(d.fillers(without(d.words, i), i), func(choice string) bool {
			t, _ := ParseType(choice)
			return !isInteger(t) || t.Bits() != written.Bits()
		})
		if len(choices) > 0 {
			return d.replacement(i, choices), true
		}
	}
	return Mistake{}, false
}

func (d *diagnosis) replacement(i int, choices []string) Mistake {
	rest := without(d.words, i)
	mistake := d.blame(i, "%s does not take .%s; expected %s", strings.Join(rest, "."), d.words[i], dotted(choices))
	mistake.Repairs = insertions(rest, i, choices)
	return mistake
}

// guess explains a spelling with several mistakes: it blames the first word that
// fits no form together with those before it, or else says what could come next.
func (d *diagnosis) guess() Mistake {
	for i := 1; i < len(d.words); i++ {
		before := strings.Join(d.words[:i], ".")
		if s := splitSpelling(before + "." + d.words[i]); s.Op != nil && !s.Op.fitsPartly(s.Words()) && !d.startsName(i+1) {
			return d.blame(i, "%s does not take .%s", before, d.words[i])
		}
	}
	if op := d.spelling.Op; op != nil {
		for _, form := range op.DocumentedForms() {
			if form.fit(op.significant(d.spelling.Words()), anyFit) != nil {
				return d.blameAll("%s lacks modifiers; one form is %s", strings.Join(d.words, "."), form)
			}
		}
	}
	names := make([]string, len(d.siblings))
	for i, op := range d.siblings {
		names[i] = op.Name
	}
	return d.blameAll("%s is not an instruction; it should start with %s", strings.Join(d.words, "."), OneOf(names))
}

// startsName reports whether the first n words are the start of a longer op name.
func (d *diagnosis) startsName(n int) bool {
	prefix := strings.Join(d.words[:n], ".") + "."
	return slices.ContainsFunc(d.siblings, func(op *Op) bool { return strings.HasPrefix(op.Name, prefix) })
}
