package ir

// One function takes over the arrays of the one before, since a fresh page costs more than the work done in it.

// emptied returns no elements, with room for n. Unlike [slices.Grow], it touches no new memory.
func emptied[T any](s []T, n int) []T {
	if n > cap(s) {
		return make([]T, 0, max(n, 2*cap(s)))
	}
	return s[:0]
}

// Cleared returns n zero elements, in the memory of s if that is enough.
func Cleared[T any](s []T, n int) []T {
	s = emptied(s, n)[:n]
	clear(s) // A fresh page too, which would otherwise fault when read and again when written.
	return s
}
