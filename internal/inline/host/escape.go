package host

import (
	"strconv"
	"strings"
)

// Unescape reads the escapes that C, Python and Rust have in common, where \x takes at most
// so many digits. An unknown escape gives its second character.
func Unescape(text string, hexDigits int) (value string, length int) {
	if len(text) == 1 {
		return "", 1
	}
	switch c := text[1]; {
	case '0' <= c && c <= '7':
		code, digits := LeadingNumber(text[1:], 8, 3)
		return string([]byte{byte(code)}), 1 + digits
	case c == 'x':
		code, digits := LeadingNumber(text[2:], 16, hexDigits)
		return string([]byte{byte(code)}), 2 + digits
	case c == 'u':
		code, digits := LeadingNumber(text[2:], 16, 4)
		return string(rune(code)), 2 + digits
	case c == 'U':
		code, digits := LeadingNumber(text[2:], 16, 8)
		return string(rune(code)), 2 + digits
	}
	const letters, controls = "abefnrtv", "\a\b\x1b\f\n\r\t\v"
	if i := strings.IndexByte(letters, text[1]); i >= 0 {
		return controls[i : i+1], 2
	}
	return text[1:2], 2
}

// LeadingNumber reads the digits that start a text. A number too large for an index comes out as one too.
func LeadingNumber(text string, base, maxDigits int) (value, digits int) {
	const largest = 1 << 26
	for ; digits < min(maxDigits, len(text)); digits++ {
		digit, err := strconv.ParseUint(text[digits:digits+1], base, 8)
		if err != nil {
			break
		}
		value = min(value*base+int(digit), largest)
	}
	return value, digits
}
