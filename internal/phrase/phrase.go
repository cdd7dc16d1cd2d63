// Package phrase holds the small pieces of wording that messages share.
package phrase

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Clip cuts a text that has more than most bytes, and then ends it with mark.
func Clip(text string, most int, mark string) string {
	if len(text) <= most {
		return text
	}
	return strings.ToValidUTF8(text[:most], "") + mark
}

// Counted words a number of things: 1 byte, 2 bytes.
func Counted[N int | int64](n N, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}

// Capitalized gives a text, which is not empty, a capital first letter.
func Capitalized(text string) string {
	first, size := utf8.DecodeRuneInString(text)
	return string(unicode.ToUpper(first)) + text[size:]
}

// Numbers words ascending numbers after a noun, each by its name:
// "warp 3", "warps 0 to 3 and 8", "threads 0, 32, 64 … 352", or for a set without order "threads 0, 5, 7 and 20 more".
func Numbers(noun string, numbers []int, name func(int) string) string {
	switch len(numbers) {
	case 0:
		return "no " + noun
	case 1:
		return noun + " " + name(numbers[0])
	}
	type span struct{ first, length int }
	var spans []span
	for i, n := range numbers {
		if i == 0 || n != numbers[i-1]+1 {
			spans = append(spans, span{first: n})
		}
		spans[len(spans)-1].length++
	}
	var words []string
	var counts []int // of the numbers in each word
	regular := true
	for i, s := range spans {
		regular = regular && s.length == spans[0].length && (i < 2 || s.first-spans[i-1].first == spans[1].first-spans[0].first)
		if s.length == 2 {
			words, counts = append(words, name(s.first), name(s.first+1)), append(counts, 1, 1)
		} else if words, counts = append(words, name(s.first)), append(counts, s.length); s.length > 1 {
			words[len(words)-1] += " to " + name(s.first+s.length-1)
		}
	}
	switch last := len(words) - 1; {
	case last == 0:
		return noun + "s " + words[0]
	case last < 5:
		return fmt.Sprintf("%ss %s and %s", noun, strings.Join(words[:last], ", "), words[last])
	case regular:
		return fmt.Sprintf("%ss %s … %s", noun, strings.Join(words[:3], ", "), words[last])
	}
	return fmt.Sprintf("%ss %s and %d more", noun, strings.Join(words[:3], ", "), len(numbers)-counts[0]-counts[1]-counts[2])
}
