package server

import (
	"bufio"
	"runtime"
	"strings"
	"testing"
)

func TestAFalseLengthIsNotAllocated(t *testing.T) {
	s := stream{in: bufio.NewReader(strings.NewReader("Content-Length: 500000000\r\n\r\n{}"))}
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	_, _, err := s.readFrame()
	runtime.ReadMemStats(&after)
	if allocated := after.TotalAlloc - before.TotalAlloc; err == nil || allocated > 100<<20 {
		t.Errorf("%d bytes were allocated, and the error is %v", allocated, err)
	}
}

func TestALargeBodyArrivesWhole(t *testing.T) {
	sent := strings.Repeat("0123456", 3<<20)
	s := stream{in: bufio.NewReader(strings.NewReader(sent + "next"))}
	if body, err := s.readBody(len(sent)); err != nil || string(body) != sent {
		t.Errorf("got %d of %d bytes, and %v", len(body), len(sent), err)
	}
}
