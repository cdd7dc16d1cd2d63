package check_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/ptx-lsp/ptx-lsp/index"
	"github.com/ptx-lsp/ptx-lsp/internal/check"
	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/internal/testenv"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

func TestLowest(t *testing.T) {
	const fence, narrow = "tcgen05.fence::before_thread_sync", "cvt.rn.f16x2.e4m3x2"
	for _, tc := range []struct{ header, body, want string }{
		{"8.6 sm_90a", "add.s32 %r1, %r1, 1;", "1.0 for , sm_10 for "},
		{"8.6 sm_90a", "cp.async.wait_all; min.xorsign.abs.f32 %f1, %f2, %f3;", "7.2 for min.xorsign.abs.f32, sm_86 for min.xorsign.abs.f32"},
		{"8.6 sm_90a", "ld.shared::cta.u32 %r1, [tile]; cp.async.wait_all;", "7.8 for ld.shared::cta.u32, sm_80 for cp.async.wait_all"},
		{"8.6 sm_90a", "mov.u32 %r1, %clusterid.x;", "7.8 for %clusterid, sm_90 for %clusterid"},
		{"8.6 sm_90a", "st.bulk [%rd1], %r1, 0;", "9.0 for a 32-bit size in st.bulk, sm_100 for st.bulk"},
		{"7.0 sm_80", "wgmma.fence.sync.aligned;", "8.0 for wgmma.fence.sync.aligned, sm_90a for wgmma.fence.sync.aligned"},
		{"7.8 sm_90", narrow + " %r1, %rs1;", "7.8 for " + narrow + ", sm_90 for " + narrow},
		{"8.1 sm_90", narrow + " %r1, %rs1;", "8.1 for " + narrow + ", sm_89 for " + narrow},
		{"9.0 sm_103a", fence + ";", "8.6 for " + fence + ", sm_100a for " + fence},
		{"9.0 sm_100f", fence + ";", "8.8 for " + fence + ", sm_100f for " + fence},
		{"9.0 sm_100a", fence + "; wgmma.fence.sync.aligned;", ""},
	} {
		text, got := kernelWith(tc.header, tc.body), ""
		body := syntax.Span{Start: strings.Index(text, "LOOP:"), End: len(text)}
		if lowest, found := check.LowestFor(index.Build(syntax.Parse(text)), body); found {
			got = fmt.Sprintf("%s for %s, %s for %s", lowest.Version, lowest.ForVersion.What, lowest.Target, lowest.ForTarget.What)
		}
		if got != tc.want {
			t.Errorf("%s on %s:\n got %s\nwant %s", tc.body, tc.header, got, tc.want)
		}
	}
}

var versionAndTarget = regexp.MustCompile(`(?m)^\s*\.version\s+[\d.]+([\s\S]*?)\.target\s+\w+`)

func TestCorpusPassesWithItsLowestHeaderAndNoLower(t *testing.T) {
	for _, path := range testenv.ValidFiles(t) {
		text := testenv.Read(t, path)
		passes := func(version isa.Version, target isa.Target) bool {
			lowered := versionAndTarget.ReplaceAllString(text, fmt.Sprintf(".version %s${1}.target %s", version, target))
			return !slices.ContainsFunc(findingsIn(lowered), func(f diag.Finding) bool { return f.Severity == diag.Error })
		}
		file := syntax.Parse(text)
		lowest, found := check.LowestFor(index.Build(file), file.Span())
		if !found || !passes(lowest.Version, lowest.Target) {
			t.Errorf("%s fails with %v", path, lowest)
			continue
		}
		versions := slices.Collect(isa.Versions())
		if i := slices.Index(versions, lowest.Version); i > 0 && passes(versions[i-1], lowest.Target) {
			t.Errorf("%s passes below PTX %s", path, lowest.Version)
		}
		if lowest.Target > 1 && passes(lowest.Version, lowest.Target-1) {
			t.Errorf("%s passes below %s", path, lowest.Target)
		}
	}
}
