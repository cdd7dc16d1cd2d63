package files

import (
	"bufio"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
)

// writing is held shared while a temporary file exists.
var writing sync.RWMutex

// StopWriting waits for the writes in progress, and blocks all later ones for
// good. A process that exits afterwards leaves no temporary file.
func StopWriting() { writing.Lock() }

// Replace gives a file a new text, as [Write] does, if it still holds the old one.
func Replace(path, old, text string) error {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return fmt.Errorf("%s: not a regular file, so it cannot be rewritten", path)
	}
	return write(path, func(out io.Writer) error {
		_, err := io.WriteString(out, text)
		return err
	}, func() error {
		if now, err := Read(path); err != nil || now != old {
			return errors.New("it changed on disk since it was read")
		}
		return nil
	})
}

// Write creates or replaces a file, all at once or not at all. An existing file
// keeps its mode and owner, and a symbolic link to it stays a link. One that is
// read-only, or would lose its owner or a hard link, is refused.
func Write(path string, contents func(io.Writer) error) error {
	if !isStream(path) {
		return write(path, contents, func() error { return nil })
	}
	stream, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err == nil {
		err = errors.Join(contents(stream), stream.Close())
	}
	if err != nil {
		return failure(path, err)
	}
	return nil
}

// CheckWritable returns the error that [Write] would, short of a full disk, and changes nothing.
func CheckWritable(path string) error {
	errWritable := errors.New("writable")
	if isStream(path) {
		return nil
	}
	if err := write(path, func(io.Writer) error { return errWritable }, nil); !errors.Is(err, errWritable) {
		return err
	}
	return nil
}

// isStream reports whether a path is a pipe or a device, which renaming would destroy.
func isStream(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.Mode().IsRegular() && !info.IsDir()
}

// write asks lastCheck just before the new file takes the place of the old.
func write(path string, contents func(io.Writer) error, lastCheck func() error) error {
	writing.RLock()
	defer writing.RUnlock()
	target, existing, err := destination(path)
	if err != nil {
		return failure(path, err)
	}
	mode := fs.FileMode(0o666) // The umask narrows it.
	if existing != nil {
		mode = 0o600
	}
	draft, err := os.OpenFile(filepath.Join(filepath.Dir(target), ".ptx-lsp-"+rand.Text()), os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return failure(path+": cannot write in its directory", err)
	}
	defer os.Remove(draft.Name())
	defer draft.Close()
	out := bufio.NewWriter(draft)
	for _, step := range []func() error{
		func() error { return inherit(draft, existing) },
		func() error { return contents(out) },
		out.Flush, draft.Sync, draft.Close, lastCheck,
		func() error { return os.Rename(draft.Name(), target) },
	} {
		if err := step(); err != nil {
			return fmt.Errorf("%w (nothing was written)", failure(path, err))
		}
	}
	return nil
}

// destination follows links, and returns no information for a new file.
func destination(path string) (target string, existing fs.FileInfo, err error) {
	if _, err := os.Lstat(path); errors.Is(err, fs.ErrNotExist) {
		return path, nil, nil
	}
	if target, err = filepath.EvalSymlinks(path); err != nil {
		return "", nil, err
	}
	// Renaming over a file asks only its directory, and would override a read-only file.
	file, err := os.OpenFile(target, os.O_WRONLY, 0)
	if err != nil {
		return "", nil, err
	}
	defer file.Close()
	if links := hardLinks(file); links > 1 {
		return "", nil, fmt.Errorf("it has %d hard links, which replacing it would part; change a copy", links)
	}
	existing, err = file.Stat()
	return target, existing, err
}

func inherit(draft *os.File, existing fs.FileInfo) error {
	if existing == nil {
		return nil
	}
	if err := inheritOwner(draft, existing); err != nil {
		return errors.New("it belongs to another user or group, and a new file cannot be given to them")
	}
	return draft.Chmod(existing.Mode())
}
