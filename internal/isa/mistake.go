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
	Evident    bool     // the first repair says the same in the words of PTX; a near spelling never does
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
				mistake.Repairs, mistake.Evident = []string{repair}, i > 0 // addcc may be add.cc or addc.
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
	mistake.Repairs = insertions(rest, i, near)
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
