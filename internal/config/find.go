package config

import (
	"os"
	"path/filepath"
	"sync"

	"github.com/ptx-lsp/ptx-lsp/internal/files"
)

// A Finder finds the settings for files. It looks in each directory only once,
// so it does not see later changes. It is safe for concurrent use.
type Finder struct {
	dirs sync.Map // absolute path -> func() (Config, error)
}

// For returns the nearest ptx-lsp.toml at or above the directory of the
// absolute path. If that file has mistakes, it returns the defaults and an error
// with one line for each; all paths under the file get the same error value.
func (f *Finder) For(path string) (Config, error) {
	dir := filepath.Dir(path)
	load, known := f.dirs.Load(dir)
	if !known {
		load, _ = f.dirs.LoadOrStore(dir, sync.OnceValues(func() (Config, error) { return f.load(dir) }))
	}
	return load.(func() (Config, error))()
}

func (f *Finder) load(dir string) (Config, error) {
	path := filepath.Join(dir, FileName)
	if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
		text, err := files.Read(path)
		if err != nil {
			return Config{}, err
		}
		return parse(path, text)
	}
	if filepath.Dir(dir) == dir {
		return Config{}, nil
	}
	return f.For(dir)
}
