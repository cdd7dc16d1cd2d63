package workspace

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/ptx-lsp/ptx-lsp/internal/lsptest"
	"github.com/ptx-lsp/ptx-lsp/internal/position"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

// A running is an Index at work, with what its observer has heard. Read that only after settling.
type running struct {
	*Index
	t        *testing.T
	root     string
	reports  []string
	troubles []error
}

func start(t *testing.T, x *Index, files map[string]string) *running {
	r := &running{Index: x, t: t, root: lsptest.WriteFiles(t, files)}
	var runner sync.WaitGroup
	t.Cleanup(runner.Wait)
	runner.Go(func() {
		x.Run(t.Context(), Observer{
			Progress: func(ctx context.Context, task func(context.Context, func(done, total int))) {
				task(ctx, func(done, total int) { r.reports = append(r.reports, fmt.Sprint(done, "/", total)) })
			},
			Trouble: func(err error) { r.troubles = append(r.troubles, err) },
		})
	})
	x.AddFolder(r.root)
	return r
}

func (r *running) expect(query string, want ...string) {
	r.t.Helper()
	r.Settle(r.t.Context())
	found, err := r.Files().Search(r.t.Context(), query, 5)
	var got []string
	for _, symbol := range found {
		got = append(got, symbol.Display)
	}
	if err != nil || !slices.Equal(got, want) {
		r.t.Errorf("%q finds %q, %v; want %q", query, got, err, want)
	}
}

func (r *running) must(err error) {
	if err != nil {
		r.t.Fatal(err)
	}
}

func TestIndexFollowsTheDisk(t *testing.T) {
	r := start(t, NewIndex(position.UTF16), map[string]string{
		"a.ptx": "\uFEFF.entry a() {}", "sub/b.ptx": ".entry b() { add", "sub2/c.ptx": ".global .u32 c;", "cubin.ptx": "\x7fELF\x00\x00",
	})
	r.expect("", "a", "b", "c")
	if len(r.troubles) != 1 || !strings.Contains(r.troubles[0].Error(), "cubin.ptx") || r.reports[len(r.reports)-1] != "4/4" {
		t.Errorf("troubles %v after %v", r.troubles, r.reports)
	}

	a := filepath.Join(r.root, "a.ptx")
	if column := r.Files()[a][0].Column; column != 7 {
		t.Errorf("the byte order mark moved a to column %d", column)
	}
	r.must(os.WriteFile(a, []byte(".entry changed() {}\n\n"), 0o600))
	r.Changed(a)
	r.expect("", "changed", "b", "c")

	r.must(os.RemoveAll(filepath.Join(r.root, "sub")))
	r.Changed(filepath.Join(r.root, "sub"))
	r.expect("", "changed", "c")

	r.Changed(filepath.Join(lsptest.WriteFiles(t, map[string]string{"x.ptx": ".entry outside() {}"}), "x.ptx"))
	r.expect("outside")

	r.RemoveFolder(r.root)
	if r.expect(""); r.size != 0 {
		t.Errorf("%d bytes are still counted", r.size)
	}
}

func TestRescanReadsOnlyWhatChanged(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := start(t, NewIndex(position.UTF16), map[string]string{"a.ptx": ".entry a() {}", "b.ptx": ".entry b() {}"})
		r.expect("", "a", "b")
		r.must(os.WriteFile(filepath.Join(r.root, "c.ptx"), []byte(".entry c() {}"), 0o600))
		r.Rescan()
		if r.expect("", "a", "b", "c"); len(r.reports) != 2 {
			t.Errorf("progress was %v", r.reports)
		}
	})
}

// The clock here is that of synctest, which moves only when all goroutines wait.
func TestLargeFilesWaitWhileTheUserTypes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		x := NewIndex(position.UTF16)
		x.Yield()
		r := start(t, x, map[string]string{"a.ptx": ".entry small() {}", "b.ptx": ".entry large() {}" + strings.Repeat("\n", 1<<20)})
		for range 10 {
			time.Sleep(100 * time.Millisecond)
			x.Yield()
		}
		if read := len(x.Files()); read != 1 {
			t.Errorf("%d files were read", read)
		}
		r.expect("", "small", "large")
	})
}

func TestIndexKeepsToItsBudget(t *testing.T) {
	x := NewIndex(position.UTF16)
	x.budget = 100
	r := start(t, x, map[string]string{"a.ptx": ".entry a() {}", "b.ptx": ".global .u32 b, c, d;"})
	if r.expect("", "a"); len(r.troubles) != 1 || !errors.Is(r.troubles[0], ErrFull) || filepath.Base(r.LeftOut()) != "b.ptx" {
		t.Errorf("troubles: %v", r.troubles)
	}
}

func TestAPanicCostsOneFile(t *testing.T) {
	x := NewIndex(position.UTF16)
	x.load = func(path string) (*syntax.File, error) {
		if filepath.Base(path) == "a.ptx" {
			panic("some bug")
		}
		return Load(path)
	}
	r := start(t, x, map[string]string{"a.ptx": ".entry a() {}", "b.ptx": ".entry b() {}"})
	if r.expect("", "b"); len(r.troubles) != 1 || !strings.Contains(r.troubles[0].Error(), "a.ptx: indexing failed") {
		t.Errorf("troubles: %v", r.troubles)
	}
}

func TestIndexKeepsNoText(t *testing.T) {
	const count, size = 200, 64 << 10
	files, text := map[string]string{}, ".entry _Z1kv() {}\n.global .u32 g;"+strings.Repeat(" ", size)
	for i := range count {
		files[fmt.Sprint(i, ".ptx")] = text
	}
	heap := func() int {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int(stats.HeapAlloc)
	}
	before := heap()
	r := start(t, NewIndex(position.UTF16), files)
	r.Settle(t.Context())
	if held := heap() - before; held > count*size/10 || len(r.Files()) != count {
		t.Errorf("%d files hold %d bytes", len(r.Files()), held)
	}
}

func TestSearchRanksTheBestFirst(t *testing.T) {
	r := start(t, NewIndex(position.UTF16), map[string]string{"a.ptx": `
		.global .u32 s_o_r_t, resort, sorted, other;
		.extern .func sort();
		.func _ZN3cub4SortEi() {}`})
	r.expect("sort", "cub::Sort(int)", "sorted", "resort", "s_o_r_t")
	r.expect("cub::sort(", "cub::Sort(int)")
	r.expect("3cub4", "cub::Sort(int)")
}

func TestSharingPutsNeighboursFirst(t *testing.T) {
	linked, private := []Symbol{{Name: "f", Linked: true}}, []Symbol{{Name: "f"}}
	files := Files{"/a/far.ptx": linked, "/b/near.ptx": linked, "/b/private.ptx": private, "/b/self.ptx": linked}
	if found := files.Sharing("f", "/b/self.ptx"); len(found) != 2 || found[0].Path != "/b/near.ptx" {
		t.Errorf("got %+v", found)
	}
}
