package toolchain

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/gob"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"sync"
	"time"

	"github.com/moby/sys/atomicwriter"
)

// A Cache is a folder that keeps results between runs. The zero Cache keeps none.
type Cache string

// maxEntries is how many results and texts a cache keeps. A file takes about four.
const maxEntries = 400

// UserCache returns $PTX_LSP_CACHE, or else a folder in the system's place for caches.
func UserCache() Cache {
	if folder := os.Getenv("PTX_LSP_CACHE"); filepath.IsAbs(folder) {
		return Cache(folder)
	}
	folder, err := os.UserCacheDir()
	if err != nil {
		return ""
	}
	return Cache(filepath.Join(folder, "ptx-lsp"))
}

// Store writes a text for an editor to open, and returns its path, which only key and name decide.
func (c Cache) Store(key any, name, text string) (string, error) {
	if c == "" {
		return "", errors.New("there is no folder for compiled files; set PTX_LSP_CACHE to one")
	}
	path := filepath.Join(c.entry(key), name)
	if old, err := os.ReadFile(path); err == nil && string(old) == text {
		touch(path)
		return path, nil
	}
	return path, c.write(path, []byte(text))
}

// computing holds a lock for each entry, so that one process never does the same work twice at once.
var computing sync.Map

// cached returns the result stored for a key, unless there is none or isCurrent refuses it.
// A cache that cannot be read or written costs only time.
func cached[T any](ctx context.Context, c Cache, key []any, isCurrent func(T) bool, compute func() (T, error)) (result T, err error) {
	if c == "" {
		return compute()
	}
	self, _ := os.Executable() // Another release may read the same output differently.
	path := filepath.Join(c.entry([]any{key, stamp(self)}), "result")
	lock, _ := computing.LoadOrStore(path, make(chan struct{}, 1))
	select {
	case lock.(chan struct{}) <- struct{}{}:
		defer func() { <-lock.(chan struct{}) }()
	case <-ctx.Done():
		return result, ctx.Err()
	}
	stored, err := os.ReadFile(path)
	if err == nil && gob.NewDecoder(bytes.NewReader(stored)).Decode(&result) == nil && (isCurrent == nil || isCurrent(result)) {
		touch(path)
		return result, nil
	}
	var encoded bytes.Buffer
	if result, err = compute(); err == nil && gob.NewEncoder(&encoded).Encode(result) == nil {
		_ = c.write(path, encoded.Bytes())
	}
	return result, err
}

func (c Cache) entry(key any) string {
	hash := sha256.Sum256(fmt.Appendf(nil, "%q", key))
	return filepath.Join(string(c), fmt.Sprintf("%x", hash[:12]))
}

// entryName keeps trim from removing what else lies in a folder that the user named.
var entryName = regexp.MustCompile(`^[0-9a-f]{24}$`)

func (c Cache) write(path string, contents []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	defer c.trim()
	return atomicwriter.WriteFile(path, contents, 0o600)
}

// touch marks the entry of a file as used.
func touch(path string) { _ = os.Chtimes(filepath.Dir(path), time.Time{}, time.Now()) }

// trim removes the entries that were used longest ago.
func (c Cache) trim() {
	found, _ := os.ReadDir(string(c))
	var entries []fs.FileInfo
	for _, entry := range found {
		if info, err := entry.Info(); err == nil && entryName.MatchString(entry.Name()) {
			entries = append(entries, info)
		}
	}
	slices.SortFunc(entries, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	for _, old := range entries[min(len(entries), maxEntries):] {
		os.RemoveAll(filepath.Join(string(c), old.Name()))
	}
}

// stamp changes when a program is replaced.
func stamp(program string) string {
	info, err := os.Stat(program)
	if err != nil {
		return program
	}
	return fmt.Sprint(program, info.Size(), info.ModTime().UnixNano())
}
