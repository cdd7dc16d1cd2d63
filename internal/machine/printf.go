package machine

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
)

var conversion = regexp.MustCompile(`%([-+ #0]*)(\*|\d*)(\.(?:\*|\d*))?(hh|h|ll|l|z|j|t)?([%cdiouxXpeEfFgGaAs])`)

// maxField bounds a width or a precision.
const maxField = 4096

// formatC is C's printf, which differs from Go's in its verbs and in what it makes of infinities.
// next returns the next argument of a size, and text the string at an address.
func formatC(format string, pointerSize int, next func(size int) uint64, text func(address uint64) string) string {
	pointerSize = cmp.Or(pointerSize, 4)
	number := func(written string) int {
		n, _ := strconv.Atoi(written)
		if written == "*" {
			n = int(int32(next(4)))
		}
		return max(-maxField, min(n, maxField))
	}
	return conversion.ReplaceAllStringFunc(format, func(written string) string {
		parts := conversion.FindStringSubmatch(written)
		flags, verb, length := parts[1], parts[5], parts[4]
		if verb == "%" {
			return "%"
		}
		width, precision := number(parts[2]), ""
		if parts[3] != "" {
			if n := number(parts[3][1:]); n >= 0 {
				precision = "." + strconv.Itoa(n)
			}
		}
		bits := cmp.Or(map[string]int{"": 32, "hh": 8, "h": 16, "ll": 64, "j": 64}[length], 8*pointerSize)
		var value any
		switch verb {
		case "d", "i":
			verb, value = "d", int64(next(max(bits/8, 4))<<(64-bits))>>(64-bits)
		case "u", "o", "x", "X":
			verb, value = strings.Replace(verb, "u", "d", 1), next(max(bits/8, 4))&lowBits(bits)
		case "c":
			verb, precision, value = "s", "", string([]byte{byte(next(4))})
		case "s":
			value = text(next(pointerSize))
		case "p":
			verb, flags, value = "x", flags+"#", next(pointerSize)
		default:
			f := math.Float64frombits(next(8))
			if value = f; math.IsInf(f, 0) || math.IsNaN(f) {
				word := strings.TrimPrefix(strings.ToLower(fmt.Sprint(f)), "+")
				if verb < "a" {
					word = strings.ToUpper(word)
				}
				verb, flags, precision, value = "s", strings.ReplaceAll(flags, "0", ""), "", word
			} else if verb == "a" || verb == "A" {
				verb = string(verb[0] + 'x' - 'a')
			} else if precision == "" {
				precision = ".6"
			}
		}
		return fmt.Sprintf("%"+flags+"*"+precision+verb, width, value)
	})
}
