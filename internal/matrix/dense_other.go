//go:build !amd64

package matrix

func addDense(d []uint32, a, b []float32) { addDensePortably(d, a, b) }
