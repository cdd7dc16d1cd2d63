//go:build !linux

package main

func prepareHeapFor(string) {}
