package isa

import (
	"slices"
)

// match fits the words to every form of op.
func (op *Op) match(words []string) (matches, refused []*Match) {
	words = op.significant(words)
	if slices.ContainsFunc(words, func(word string) bool { return !op.takes[word] }) {
		return nil, nil
	}
	for _, form := range op.Forms {
		chosen := form.fit(words, form.isFull)
		if chosen == nil {
			continue
		}
		m := form.choose(chosen)
		m.Layouts = Layouts(m.Operands)
		for _, o := range m.Operands {
			o.Plain = o.plain()
		}
		if m.Refusal(Platform{}) == nil {
			matches = append(matches, m)
		} else {
			refused = append(refused, m)
		}
	}
	return matches, refused
}

// significant drops the words that ptxas overlooks.
func (op *Op) significant(words []string) []string {
	var kept []string
	for _, word := range words {
		if repeated := op.mayRepeat(word) && slices.Contains(kept, word); !repeated && !op.ignores(word) {
			kept = append(kept, word)
		}
	}
	return kept
}

// fit gives each word a slot of its own, and returns the word in each slot, or nil if it cannot.
// It tries each way of doing so until one is accepted.
func (f *Form) fit(words []string, accept func(chosen []string) bool) []string {
	if len(words) > len(f.Slots) {
		return nil
	}
	chosen := make([]string, len(f.Slots))
	if !f.fill(chosen, words, accept) {
		return nil
	}
	return chosen
}

func (f *Form) fill(chosen, words []string, accept func([]string) bool) bool {
	if len(words) == 0 {
		return accept(chosen)
	}
	word := words[0]
	for i := f.firstSlotInOrder(chosen, word); i < len(chosen); i++ {
		if chosen[i] == "" && slices.Contains(f.Slots[i].Words, word) {
			chosen[i] = word
			if f.fill(chosen, words[1:], accept) {
				return true
			}
			chosen[i] = ""
		}
	}
	return false
}

// isFull reports whether every slot that is not optional has a word.
func (f *Form) isFull(chosen []string) bool {
	for i, slot := range f.Slots {
		if !slot.Optional && chosen[i] == "" {
			return false
		}
	}
	return true
}

// firstSlotInOrder returns the slot after the last one that holds a word of the same class.
func (f *Form) firstSlotInOrder(chosen []string, word string) int {
	if class := f.Op.class(word); class != freeClass {
		for i, earlier := range slices.Backward(chosen) {
			if earlier != "" && f.Op.class(earlier) == class {
				return i + 1
			}
		}
	}
	return 0
}
