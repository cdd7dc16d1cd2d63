package main_test

import (
	"strings"
	"testing"

	"github.com/ptx-lsp/ptx-lsp/internal/lsptest"
)

func TestOccupancy(t *testing.T) {
	for _, tc := range []struct {
		flags, want string
		exitCode    int
	}{
		{"--arch sm_90 --block 256 --registers 64", "4 blocks on each SM of sm_90, 32 of 64 warps\nlimited by registers\n5 blocks with 16 registers less\n", 0},
		{"--arch sm_86 --block 256 --registers 32 --shared 200000 --format json", `"blocksPerSM": 0`, 0},
		{"--arch sm_52 --block 256 --registers 32", "the limits of sm_52 are not known; choose sm_75,", 2},
		{"--arch sm_90 --block 0 --registers 32", "lengths of at least 1", 2},
		{"--arch sm_90 --block 16,16 --registers 64", "4 blocks on each SM", 0},
		{"--arch sm_90 --block 4294967296,4294967296 --registers 64", "at most 1024 threads", 0},
		{"--arch sm_90 --block 32 --registers -1", "cannot be negative", 2},
		{"--arch sm_90 --block 32", `"registers" not set`, 2},
	} {
		outcome := lsptest.Run(t, "", append([]string{"occupancy"}, strings.Fields(tc.flags)...)...)
		if !strings.Contains(outcome.Stdout+outcome.Stderr, tc.want) || outcome.ExitCode != tc.exitCode {
			t.Errorf("%s: got %+v", tc.flags, outcome)
		}
	}
}
