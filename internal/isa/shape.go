package isa

import (
	"fmt"
	"strconv"
	"strings"
)

// ParseShape reads a matrix shape such as "m16n8k32". For one like "m8n8", k is zero.
func ParseShape(word string) (m, n, k int, ok bool) {
	rest, hasM := strings.CutPrefix(word, "m")
	rows, rest, _ := strings.Cut(rest, "n")
	columns, depth, hasK := strings.Cut(rest, "k")
	m, errM := strconv.Atoi(rows)
	n, errN := strconv.Atoi(columns)
	k, errK := strconv.Atoi(depth)
	return m, n, k, hasM && errM == nil && errN == nil && (errK == nil || !hasK)
}

func describeShape(m, n, k int) string {
	if k == 0 {
		return fmt.Sprintf("Each matrix has %d rows and %d columns.", m, n)
	}
	return fmt.Sprintf("The shape: A is %dx%d, B is %dx%d, and C and D are %dx%d.", m, k, k, n, m, n)
}
