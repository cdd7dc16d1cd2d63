package files

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// inTree makes the current directory a new one that holds the named files.
func inTree(t *testing.T, paths ...string) {
	t.Chdir(t.TempDir())
	for _, path := range paths {
		must(t, os.MkdirAll(filepath.Dir(path), 0o755))
		must(t, os.WriteFile(path, []byte(path), 0o644))
	}
}

func link(t *testing.T, target, name string) {
	t.Helper()
	if err := os.Symlink(target, name); err != nil {
		t.Skipf("this system makes no symbolic links: %v", err)
	}
}

func isPTX(path string) bool { return HasExtension(path, ".ptx") }

func expectFound(t *testing.T, paths []string, want ...string) {
	t.Helper()
	found, err := Find(t.Context(), paths, isPTX)
	must(t, err)
	for i := range found {
		found[i] = filepath.ToSlash(found[i])
	}
	if !slices.Equal(found, want) {
		t.Errorf("Find(%q) = %q, want %q", paths, found, want)
	}
}

func TestFindSearchesDirectoriesAndKeepsNamedFiles(t *testing.T) {
	inTree(t, "d/z.ptx", "d/a/b/K #1 é.PTX", "d/notes.txt", "d/.git/x.ptx", "d/.cache/c.ptx", "named.txt")
	expectFound(t, []string{"named.txt", "d", "missing.ptx", "./d/z.ptx"},
		"named.txt", "d/.cache/c.ptx", "d/a/b/K #1 é.PTX", "d/z.ptx", "missing.ptx")
}

func TestFindSurvivesLoopsOfLinks(t *testing.T) {
	inTree(t, "d/a.ptx")
	link(t, "..", "d/up")
	link(t, ".", "d/here.ptx")
	link(t, "a.ptx", "d/b.ptx")
	link(t, "self.ptx", "d/self.ptx")
	link(t, "d", "alias")
	expectFound(t, []string{"alias"}, "alias/a.ptx", "alias/b.ptx", "alias/self.ptx")
	if _, err := Read("d/self.ptx"); err == nil || !strings.HasPrefix(err.Error(), "d/self.ptx: ") {
		t.Errorf("reading a link to itself: %v", err)
	}
}

func TestFindStopsWhenCancelled(t *testing.T) {
	inTree(t, "a.ptx")
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if found, err := Find(ctx, []string{"."}, isPTX); len(found) > 0 || !errors.Is(err, context.Canceled) {
		t.Errorf("Find = %q, %v", found, err)
	}
}

func TestRead(t *testing.T) {
	inTree(t, "a.ptx", "huge.ptx")
	must(t, os.Truncate("huge.ptx", MaxSize+1))
	if text, err := Read("a.ptx"); text != "a.ptx" || err != nil {
		t.Errorf("Read = %q, %v", text, err)
	}
	if _, err := Read("missing.ptx"); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a missing file: %v", err)
	}
	if _, err := Read("huge.ptx"); err == nil || err.Error() != "huge.ptx: larger than the limit of 256 MB" {
		t.Errorf("a huge file: %v", err)
	}
}

func TestReadStreamJoinsItsPieces(t *testing.T) {
	for _, size := range []int{0, 1, 1<<20 + 1, 3 << 20} {
		sent := strings.Repeat("0123456", size)[:size]
		if text, err := ReadStream("in", iotest.HalfReader(strings.NewReader(sent))); text != sent || err != nil {
			t.Errorf("read %d of %d bytes, and %v", len(text), size, err)
		}
	}
}

// The superuser may write any file, so the system says what to expect.
func TestReplaceHonoursAReadOnlyFile(t *testing.T) {
	inTree(t, "a.ptx")
	must(t, os.Chmod("a.ptx", 0o444))
	allowed := os.WriteFile("a.ptx", []byte("a.ptx"), 0) == nil
	err := Replace("a.ptx", "a.ptx", "new")
	if text, _ := Read("a.ptx"); (text == "new") != allowed || errors.Is(err, fs.ErrPermission) == allowed {
		t.Errorf("the file holds %q after %v", text, err)
	}
}

func TestReplaceKeepsModeAndLink(t *testing.T) {
	inTree(t, "real/a.ptx")
	must(t, os.Chmod("real/a.ptx", 0o750))
	link(t, "real/a.ptx", "link.ptx")
	before, err := os.Stat("real/a.ptx")
	must(t, err)

	must(t, Replace("link.ptx", "real/a.ptx", "new"))

	if text, _ := Read("real/a.ptx"); text != "new" {
		t.Errorf("the file holds %q", text)
	}
	if _, err := os.Readlink("link.ptx"); err != nil {
		t.Errorf("the link is gone: %v", err)
	}
	if after, _ := os.Stat("real/a.ptx"); after.Mode() != before.Mode() {
		t.Errorf("the mode went from %v to %v", before.Mode(), after.Mode())
	}
	if entries, _ := os.ReadDir("real"); len(entries) != 1 {
		t.Errorf("left behind: %v", entries)
	}
}

func TestARefusedWriteChangesNothing(t *testing.T) {
	inTree(t, "a.ptx", "linked.ptx")
	must(t, os.Link("linked.ptx", "twin.ptx"))
	halfway := func(out io.Writer) error {
		_, _ = out.Write(make([]byte, 1<<16))
		return errors.New("disk full")
	}
	for want, err := range map[string]error{
		"a.ptx: it changed on disk":       Replace("a.ptx", "what was read", "new"),
		"gone.ptx: it changed on disk":    Replace("gone.ptx", "", "new"),
		"linked.ptx: it has 2 hard links": Replace("linked.ptx", "linked.ptx", "new"),
		"a.ptx: disk full":                Write("a.ptx", halfway),
		"new.npy: disk full":              Write("new.npy", halfway),
		"cannot write in its directory":   CheckWritable("no/new.npy"),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	must(t, errors.Join(CheckWritable("new.npy"), CheckWritable("a.ptx")))
	entries, _ := os.ReadDir(".")
	if text, _ := Read("a.ptx"); text != "a.ptx" || len(entries) != 3 {
		t.Errorf("a.ptx holds %q, among %v", text, entries)
	}
}

func TestStopWritingWaitsForTheTemporaryFileToGo(t *testing.T) {
	inTree(t)
	started := make(chan struct{})
	go func() {
		_ = Write("a", func(out io.Writer) error {
			close(started)
			_, err := out.Write(make([]byte, 1<<20))
			return err
		})
	}()
	<-started
	StopWriting()
	defer writing.Unlock()
	if entries, _ := os.ReadDir("."); len(entries) != 1 || entries[0].Name() != "a" {
		t.Errorf("the directory holds %v", entries)
	}
}

func TestGitignore(t *testing.T) {
	inTree(t, ".git/info/exclude", "a/.gitignore", "module/.git")
	for path, text := range map[string]string{".git/info/exclude": "mine.ptx", ".gitignore": "\uFEFFbuild/\r\n/top.ptx\r\n*.gen.ptx\r\n", "a/.gitignore": "!build\n!kept.gen.ptx"} {
		must(t, os.WriteFile(path, []byte(text), 0o644))
	}
	var g Gitignore
	for path, want := range map[string]bool{
		"top.ptx": true, "a/top.ptx": false, "b/build/k.ptx": true, "a/build/k.ptx": false, "b/mine.ptx": true,
		"a/x.gen.ptx": true, "a/b/kept.gen.ptx": false, "module/x.gen.ptx": false,
	} {
		if absolute, _ := filepath.Abs(path); g.Ignores(absolute, false) != want {
			t.Errorf("%s ignored: want %v", path, want)
		}
	}
}

func TestRequireText(t *testing.T) {
	noise := make([]byte, 1000)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	for contents, want := range map[string]string{
		"":                            "",
		"\xef\xbb\xbf.version 8.0\n":  "",
		".version 8.0\n\x00\x00\x00":  "",
		"// caf\xe9 \xe9\xe8\xea\r\n": "",
		"ret;\x1a":                    "",
		"\xff\xfe.\x00v\x00":          "UTF-16",
		".\x00v\x00e\x00r\x00":        "UTF-16",
		"\x00.\x00v\x00e\x00r":        "UTF-16",
		"\x50\xed\x55\xba\x01\x00":    "fatbin",
		"\x7fELF\x02\x01":             "ELF binary",
		string(noise):                 "binary data",
		strings.Repeat("\x00", 5000):  "binary data",
		"\x7fELF" + strings.Repeat("\x00", 14) + "\xbe\x00": "cubin",
	} {
		err := RequireText(contents)
		if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("RequireText(%.20q) = %v, want %q", contents, err, want)
		}
	}
}
