//go:build unix

package files

import (
	"io"
	"os"
	"syscall"
	"testing"
)

// Only the superuser can give a file away, so for others this checks their own.
func TestReplaceKeepsTheOwner(t *testing.T) {
	inTree(t, "a.ptx")
	_ = os.Chown("a.ptx", 4321, 8765)
	var before, after syscall.Stat_t
	must(t, syscall.Stat("a.ptx", &before))
	must(t, Replace("a.ptx", "a.ptx", "new"))
	must(t, syscall.Stat("a.ptx", &after))
	if after.Uid != before.Uid || after.Gid != before.Gid {
		t.Errorf("the owner went from %d:%d to %d:%d", before.Uid, before.Gid, after.Uid, after.Gid)
	}
}

func TestWriteFeedsAPipeAndLeavesItOne(t *testing.T) {
	inTree(t)
	must(t, syscall.Mkfifo("pipe", 0o600))
	go func() {
		_ = Write("pipe", func(out io.Writer) error { _, err := io.WriteString(out, "data"); return err })
	}()
	text, _ := Read("pipe")
	if text != "data" || !isStream("pipe") {
		t.Errorf("read %q", text)
	}
}
