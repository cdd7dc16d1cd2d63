package testenv

import (
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
)

var (
	instructionLine = regexp.MustCompile(`^\s*(@!?\S+\s+)?[a-z][\w.:]*(\s[^/]*)?;`)
	declarationLine = regexp.MustCompile(`\.(reg|param|local|shared|const|global)\s+\.`)
	numberWord      = regexp.MustCompile(`\b(0x[0-9a-fA-F]+|\d+)\b`)
	registerWord    = regexp.MustCompile(`(%[a-z]+)\d+\b`)
	labelWord       = regexp.MustCompile(`\$L\w+`)
	guardWord       = regexp.MustCompile(`@!?\S+\s`)
	anyCharacter    = regexp.MustCompile(`\S`)
	modifierWord    = regexp.MustCompile(`\.[a-z][\w:]*`)

	extremes = strings.Fields("0 1 2 3 7 16 31 32 33 64 255 256 1023 1025 65535 1048576 2147483647 2147483648 4294967295 -1 -16 9223372036854775807")
)

// Mutant makes up to three changes to PTX, of kinds that mostly still assemble
// and then misbehave: other numbers, registers, labels, guards and orders, or a lost character.
func Mutant(text string, seed uint64) string {
	random, lines := rand.New(rand.NewPCG(seed, uint64(len(text)))), strings.Split(text, "\n")
	pick := func(choices []string, otherwise string) string {
		if len(choices) == 0 {
			return otherwise
		}
		return choices[random.IntN(len(choices))]
	}
	change := func(line string, word *regexp.Regexp, into func(old string) string) string {
		all := word.FindAllStringIndex(line, -1)
		if all == nil {
			return line
		}
		at := all[random.IntN(len(all))]
		return line[:at[0]] + into(line[at[0]:at[1]]) + line[at[1]:]
	}
	// Rare instructions are chosen as often as common ones, since they have the most ways to go wrong.
	places := map[string][]int{}
	var kinds []string
	for i, line := range lines {
		if words := strings.Fields(guardWord.ReplaceAllString(line, "")); instructionLine.MatchString(line) || declarationLine.MatchString(line) {
			if places[words[0]] = append(places[words[0]], i); len(places[words[0]]) == 1 {
				kinds = append(kinds, words[0])
			}
		}
	}
	if kinds == nil {
		return text
	}
	anyLine := func() *string {
		alike := places[pick(kinds, "")]
		return &lines[alike[random.IntN(len(alike))]]
	}
	for range 1 + random.IntN(3) {
		line, other := anyLine(), anyLine()
		// Words come from a stretch around the line, which is likely the same function.
		at := strings.Index(text, *line)
		near := text[max(0, at-3000):min(len(text), at+3000)]
		switch random.IntN(11) {
		case 0:
			*line = ""
		case 1:
			*line += "\n" + *other
		case 2:
			*line, *other = *other, *line
		case 3:
			*line = pick(guardWord.FindAllString(near, -1), "") + guardWord.ReplaceAllString(*line, "")
		case 4:
			*line = change(*line, modifierWord, func(old string) string { return pick(modifierWord.FindAllString(*other, -1), old) })
			*other = change(*other, labelWord, func(old string) string { return pick(labelWord.FindAllString(near, -1), old) })
		case 5:
			*line = change(*line, anyCharacter, func(string) string { return "" })
		case 6, 7:
			*line = change(*line, numberWord, func(string) string { return pick(extremes, "") })
		default:
			*line = change(*line, registerWord, func(old string) string {
				stem := strings.TrimRight(old, "0123456789")
				alike := slices.DeleteFunc(registerWord.FindAllString(near, -1), func(name string) bool { return strings.TrimRight(name, "0123456789") != stem })
				return pick(append(alike, pick(extremes, "")), old)
			})
		}
	}
	return strings.Join(lines, "\n")
}
