package files

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/moby/sys/atomicwriter"
)

// Replace gives an existing file new contents, all at once or not at all.
// The file keeps its mode, and a symbolic link to it stays a link.
func Replace(path, text string) error {
	if err := replace(path, text); err != nil {
		return fmt.Errorf("%w (the file is unchanged)", failure(path, err))
	}
	return nil
}

func replace(path, text string) error {
	target, err := filepath.EvalSymlinks(path)
	if err != nil {
		return err
	}
	info, err := os.Stat(target)
	if err != nil {
		return err
	}
	if !info.Mode().IsRegular() {
		return errors.New("not a regular file")
	}
	// Renaming over a file asks only its directory, and would override a read-only file.
	writable, err := os.OpenFile(target, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	_ = writable.Close()
	return atomicwriter.WriteFile(target, []byte(text), info.Mode())
}
