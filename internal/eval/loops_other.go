//go:build !amd64 || purego

package eval

func vectorLoops(portable loops) loops { return portable }
