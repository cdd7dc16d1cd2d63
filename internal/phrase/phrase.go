// Package phrase holds the small pieces of wording that messages share.
package phrase

import (
	"fmt"
	"strings"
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
