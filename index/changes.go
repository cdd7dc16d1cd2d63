package index

import "slices"

// Changes says which lookups can give another result in x than in old, the
// index of an earlier version of the file. If all is true, any can, and the
// scopes or module directives may differ. Otherwise only these names can, and
// the members of ranges with these names.
func (x *Index) Changes(old *Index) (names []string, all bool) {
	guessed := x.irregular || old.irregular
	if guessed && len(x.places) != len(old.places) { // Spares comparing all that a comment hides.
		return nil, true
	}
	leading, trailing := x.file.SharedChunks(old.file)
	before := joined(old.outlines[leading : len(old.outlines)-trailing])
	after := joined(x.outlines[leading : len(x.outlines)-trailing])
	for len(before) > 0 && len(after) > 0 && sameEntry(before[0], after[0]) {
		before, after = before[1:], after[1:]
	}
	for len(before) > 0 && len(after) > 0 && sameEntry(before[len(before)-1], after[len(after)-1]) {
		before, after = before[:len(before)-1], after[:len(after)-1]
	}
	if len(before)+len(after) == 0 {
		return nil, false
	}
	for _, e := range slices.Concat(before, after) {
		if e.declares() {
			names = append(names, e.name)
		}
	}
	if guessed || !sameOutline(structure(before), structure(after)) {
		return nil, true
	}
	slices.Sort(names)
	return slices.Compact(names), false
}

func joined(outlines []*[]entry) (entries []entry) {
	for _, outline := range outlines {
		entries = append(entries, *outline...)
	}
	return entries
}

// structure keeps what shapes scopes, and the module directives.
func structure(entries []entry) []entry {
	var kept []entry
	for _, e := range entries {
		if e.isHeader() {
			kept = append(kept, entry{kind: e.kind, hasBody: e.hasBody})
		} else if !e.declares() {
			kept = append(kept, e)
		}
	}
	return kept
}
