package isa

import (
	"fmt"
	"slices"
	"strings"
)

// A Mistake explains why a spelling is no instruction.
type Mistake struct {
	Start, End int // the part of the spelling that is at fault
	Message    string
	Repairs    []string // whole spellings that are instructions, likeliest first
	Evident    bool     // the first repair is the only likely one, and keeps the meaning
}

// maxDiagnosedWords is above the length of any instruction. The search is cubic in it.
const maxDiagnosedWords = 20

// Diagnose looks for the smallest change that makes s an instruction that is legal on p.
// If no single change does, it settles for one that is legal elsewhere, and then for a guess.
// It is for spellings without a match, and costs up to a few milliseconds the first time.
func (s *Spelling) Diagnose(p Platform) Mistake {
	last := s.diagnosed.Load()
	if last == nil || last.platform != p {
		last = &diagnosed{p, newDiagnosis(s, p).run()}
		s.diagnosed.Store(last)
	}
	return last.mistake
}

type diagnosed struct {
	platform Platform
	mistake  Mistake
}

func (d *diagnosis) run() Mistake {
	if len(d.words) > maxDiagnosedWords {
		return d.blame(maxDiagnosedWords, "%s has more modifiers than any instruction takes", d.words[0])
	}
	if mistake, ok := d.missingDot(); ok {
		return mistake
	}
	if len(d.siblings) == 0 {
		return d.unknownOp()
	}
	if mistake, ok := d.foreignWord(); ok {
		return mistake
	}
	if refused := d.spelling.Refused; len(refused) > 0 {
		return d.refusal(refused[0].Refusal(Platform{}))
	}
	for _, d.platform = range []Platform{d.platform, {}} {
		if mistake, ok := d.singleChange(); ok {
			return mistake
		}
	}
	return d.guess()
}

// Unfinished explains a spelling that p no longer takes as it is, such as div.f32 or shfl.up.b32,
// if one more modifier makes it legal.
func (s *Spelling) Unfinished(p Platform) (Mistake, bool) {
	last := s.unfinished.Load()
	if last == nil || last.platform != p {
		last = &diagnosed{platform: p}
		if len(s.Modifiers) < maxDiagnosedWords {
			last.mistake, _ = newDiagnosis(s, p).missingWord()
		}
		s.unfinished.Store(last)
	}
	return last.mistake, last.mistake.Repairs != nil
}

// A diagnosis sees a spelling as plain words, since a mistake may lie in the op's name too.
type diagnosis struct {
	spelling *Spelling
	platform Platform
	words    []string
	offsets  []int // where each word starts, with its dot
	siblings []*Op // all ops whose name starts with the first word
}

func newDiagnosis(s *Spelling, p Platform) *diagnosis {
	d := &diagnosis{spelling: s, platform: p}
	name := s.Text[:wordEnd(s.Text, 0)]
	if s.Op != nil {
		name = s.Op.Name
	}
	offset := 0
	for word := range strings.SplitSeq(name, ".") {
		d.words, d.offsets = append(d.words, word), append(d.offsets, max(offset-1, 0))
		offset += len(word) + 1
	}
	for _, m := range s.Modifiers {
		d.words, d.offsets = append(d.words, m.Word), append(d.offsets, m.Offset)
	}
	for _, name := range theTable().names {
		if root, _, _ := strings.Cut(name, "."); root == d.words[0] {
			d.siblings = append(d.siblings, LookupOp(name))
		}
	}
	return d
}

func (d *diagnosis) blame(i int, format string, args ...any) Mistake {
	end := d.offsets[i] + min(i, 1) + len(d.words[i])
	return Mistake{Start: d.offsets[i], End: end, Message: fmt.Sprintf(format, args...)}
}

func (d *diagnosis) blameAll(format string, args ...any) Mistake {
	return Mistake{End: len(d.spelling.Text), Message: fmt.Sprintf(format, args...)}
}

func (d *diagnosis) name() string {
	if d.spelling.Op == nil {
		return d.words[0]
	}
	return d.spelling.Op.Name
}

// missingDot finds two words that have been run together, as in ld.globalu32.
func (d *diagnosis) missingDot() (Mistake, bool) {
	const longestPair = 60
	for i, word := range d.words {
		for cut := 1; cut < len(word) && len(word) <= longestPair; cut++ {
			parted := slices.Replace(slices.Clone(d.words), i, i+1, word[:cut], word[cut:])
			if repair := strings.Join(parted, "."); newSpelling(repair).Matches != nil {
				mistake := d.blame(i, "a dot is missing between %s and %s", word[:cut], word[cut:])
				mistake.Repairs, mistake.Evident = []string{repair}, true
				return mistake, true
			}
		}
	}
	return Mistake{}, false
}

// foreignWord blames the first word that no sibling op has.
func (d *diagnosis) foreignWord() (Mistake, bool) {
	var known []string
	for _, op := range d.siblings {
		known = slices.Concat(known, op.Modifiers(), strings.Split(op.Name, ".")[1:])
	}
	for i := 1; i < len(d.words); i++ {
		if !slices.Contains(known, d.words[i]) && !d.siblings[0].ignores(d.words[i]) {
			return d.wrongWord(i, known), true
		}
	}
	return Mistake{}, false
}

func (d *diagnosis) wrongWord(i int, known []string) Mistake {
	word, rest := d.words[i], without(d.words, i)
	choices := d.fillers(rest, i)
	if len(choices) == 0 {
		d.platform = Platform{}
		choices = d.fillers(rest, i)
	}
	if likely, why := habitualModifier(word, choices); len(likely) > 0 {
		mistake := d.blame(i, "%s does not take .%s: %s; use %s", d.name(), word, why, dotted(likely))
		mistake.Repairs, mistake.Evident = insertions(rest, i, likely), len(likely) == 1
		return mistake
	}
	if _, isType := ParseType(word); isType && len(choices) > 0 && isTypeName(choices[0]) {
		return d.replacement(i, choices)
	}
	mistake := d.blame(i, "%s has no modifier .%s", d.name(), word)
	near := nearest(word, choices)
	mistake.Repairs, mistake.Evident = insertions(rest, i, near), len(near) == 1 && !isModifier(word)
	if len(choices) == 0 {
		near = nearest(word, known)
	}
	switch {
	case len(near) > 0:
		mistake.Message += "; did you mean " + dotted(near) + "?"
	case d.isLegal(rest):
	case len(choices) > 0:
		mistake.Message += "; expected " + dotted(choices)
		mistake.Repairs = insertions(rest, i, choices)
	}
	if d.isLegal(rest) {
		mistake.Repairs = append(mistake.Repairs, strings.Join(rest, "."))
	}
	return mistake
}

// refusal reports an objection from the table, with the single changes that lift it.
func (d *diagnosis) refusal(o *Objection) Mistake {
	mistake := d.blameAll("%s", o.Message)
	if i := slices.Index(d.words, o.Modifier); i > 0 {
		mistake = d.blame(i, "%s", o.Message)
	}
	if change, ok := d.singleChange(); ok {
		mistake.Repairs = change.Repairs
	}
	return mistake
}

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
	mistake.Repairs, mistake.Evident = repairs, len(repairs) == 1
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

// fillers returns the words that make a legal spelling when inserted at the given place.
func (d *diagnosis) fillers(words []string, at int) []string {
	var candidates []string
	for _, op := range d.siblings {
		name := strings.Split(op.Name, ".")
		if at < len(name) && slices.Equal(name[:at], words[:at]) {
			candidates = append(candidates, name[at])
		}
	}
	if s := splitSpelling(strings.Join(words, ".")); s.Op != nil {
		candidates = append(candidates, s.Op.openWords(s.Words())...)
	}
	var fillers []string
	tried := map[string]bool{}
	for _, word := range candidates {
		if !tried[word] && d.isLegal(slices.Insert(slices.Clone(words), at, word)) {
			fillers = append(fillers, word)
		}
		tried[word] = true
	}
	return fillers
}

func (d *diagnosis) isLegal(words []string) bool {
	return newSpelling(strings.Join(words, ".")).LegalOn(d.platform)
}

// openWords returns the words of the slots that these modifiers leave empty, in any form.
func (op *Op) openWords(words []string) []string {
	var open []string
	words = op.significant(words)
	for _, form := range op.DocumentedForms() {
		form.fit(words, func(chosen []string) bool {
			for i, slot := range form.Slots {
				if chosen[i] == "" {
					open = append(open, slot.Words...)
				}
			}
			return false
		})
	}
	return open
}

func (op *Op) fitsPartly(words []string) bool {
	words = op.significant(words)
	return slices.ContainsFunc(op.Forms, func(f *Form) bool { return f.fit(words, anyFit) != nil })
}

func anyFit([]string) bool { return true }

func without(words []string, i int) []string { return slices.Delete(slices.Clone(words), i, i+1) }

// insertions spells the words with each choice inserted in turn.
func insertions(words []string, at int, choices []string) []string {
	spellings := make([]string, len(choices))
	for i, choice := range choices {
		spellings[i] = strings.Join(slices.Insert(slices.Clone(words), at, choice), ".")
	}
	return spellings
}
