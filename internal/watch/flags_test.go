package watch_test

import (
	"strings"
	"testing"

	"github.com/ptx-lsp/ptx-lsp/internal/diag"
)

func TestAFlagDoesNotOrderItsOwnSetup(t *testing.T) {
	const kernel = `.version 8.0
.target sm_80
.address_size 64
.entry k() {
.reg .pred first; .reg .b32 t, x; .shared .b32 flag;
mov.u32 t, %tid.x; setp.eq.u32 first, t, 0;
@first st.shared.u32 [flag], 0;
BODY
}`
	for _, use := range []string{
		"atom.shared.add.u32 x, [flag], 1;",
		"@first st.volatile.shared.u32 [flag], 1; bar.warp.sync -1; ld.volatile.shared.u32 x, [flag];",
	} {
		for body, races := range map[string]bool{use: true, "bar.sync 0; " + use: false} {
			faults := recordedRun{Grid: []int64{1}, Block: []int64{64}}.run(t, strings.Replace(kernel, "BODY", body, 1)).Faults
			if len(faults) > 0 != races || races && faults[0].Code != diag.SharedRace {
				t.Errorf("%s: got %v", body, faults)
			}
		}
	}
}
