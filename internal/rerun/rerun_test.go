package rerun

import (
	"context"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/ptx-lsp/ptx-lsp/index"
	"github.com/ptx-lsp/ptx-lsp/internal/dryrun"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

const three = `.version 8.0
.target sm_90
.address_size 64
.shared .b64 gate;
.func await() { .reg .pred p; L: mbarrier.try_wait.parity.shared.b64 p, [gate], 0; @!p bra L; }
.entry caller() .reqntid 1 { mbarrier.init.shared.b64 [gate], 1; call await; }
// ptx-lsp: launch --block 64
.entry stuck() { bar.sync 1, 96; }
.entry idle() { ret; }
`

func read(m *Memory, text string) *Version {
	return m.Read([]*index.Index{index.Build(syntax.Parse(text))})
}

func runDue(ctx context.Context, v *Version, budget dryrun.Budget, near int) (names []string) {
	for _, k := range v.Due(budget, near) {
		v.Run(ctx, k, budget, nil)
		names = append(names, k.Name())
	}
	return names
}

func TestOnlyWhatAnEditBearsOnRunsAgain(t *testing.T) {
	for _, c := range []struct{ old, text, want string }{
		{".version", "// a comment\n\n.version", ""},
		{".entry idle", "// a comment\n.entry idle", ""},
		{".entry caller", ".entry added() { ret; }\n.entry caller", "added"},
		{"{ ret; }", "{ exit; }", "idle"},
		{"[gate], 0;", "[gate], 1;", "caller"},
		{"--block 64", "--block 96", "stuck"},
		{"sm_90", "sm_90a", "caller stuck idle"},
		{"call await", "call missing", "caller"},
		{".b64 gate;", ".b64 gate[2];", "caller stuck idle"},
	} {
		var memory Memory
		runDue(t.Context(), read(&memory, three), dryrun.Quick, 0)
		text := strings.Replace(three, c.old, c.text, 1)
		edited, fresh := read(&memory, text), read(new(Memory), text)
		if got := strings.Join(runDue(t.Context(), edited, dryrun.Quick, 0), " "); got != c.want {
			t.Errorf("%q runs %q again, want %q", c.text, got, c.want)
		}
		runDue(t.Context(), fresh, dryrun.Quick, 0)
		if got, want := edited.Findings(), fresh.Findings(); len(want) == 0 || !reflect.DeepEqual(got, want) {
			t.Errorf("after %q:\ngot  %+v\nwant %+v", c.text, got, want)
		}
		for i, k := range edited.Kernels() {
			if got, want := edited.Report(k), fresh.Report(fresh.Kernels()[i]); !reflect.DeepEqual(got, want) {
				t.Errorf("after %q: got %+v, want %+v", c.text, got, want)
			}
		}
	}
}

func TestTheEditedKernelRunsFirst(t *testing.T) {
	got := runDue(t.Context(), read(new(Memory), three), dryrun.Quick, strings.Index(three, "ret;"))
	if !slices.Equal(got, []string{"idle", "stuck", "caller"}) {
		t.Errorf("got %q", got)
	}
}

func TestACancelledRunIsForgotten(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	v := read(new(Memory), three)
	if runDue(ctx, v, dryrun.Quick, 0); len(v.Due(dryrun.Quick, 0)) != 3 || v.Findings() != nil {
		t.Errorf("got %+v", v.Findings())
	}
}

func TestOnlyARunThatWasCutGoesDeeper(t *testing.T) {
	v := read(new(Memory), three+".entry long() { .reg .b32 n; .reg .pred p; mov.u32 n, 0; L: add.u32 n, n, 1; setp.lt.u32 p, n, 60000; @p bra L; }")
	runDue(t.Context(), v, dryrun.Quick, 0)
	long := v.Kernels()[3]
	if got := v.Report(long).Describe(nil); !strings.HasPrefix(got, "unfinished") {
		t.Errorf("the quick run: %s", got)
	}
	if got := runDue(t.Context(), v, dryrun.Deep, 0); !slices.Equal(got, []string{"long"}) || !strings.HasPrefix(v.Report(long).Describe(nil), "no fault") {
		t.Errorf("%q ran, with %+v", got, v.Report(long))
	}
}
