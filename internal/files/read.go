// Package files finds, reads and replaces source files. It never parses them.
package files

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"unsafe"
)

// MaxSize is the size in bytes of the largest source that is read.
const MaxSize = 256 << 20

// ErrTooLarge is the cause given for a source of more than MaxSize bytes.
var ErrTooLarge = fmt.Errorf("larger than the limit of %d MB", MaxSize>>20)

// Read returns the bytes of a file, unchanged. A file past MaxSize is refused
// before any of it is read. The error reads "path: cause".
func Read(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", failure(path, err)
	}
	defer func() { _ = file.Close() }()
	info, err := file.Stat()
	if err != nil {
		return "", failure(path, err)
	}
	if info.Size() > MaxSize {
		return "", failure(path, ErrTooLarge)
	}
	return readAll(path, file, int(info.Size()))
}

// ReadStream is Read for a source of unknown size, such as standard input.
func ReadStream(name string, source io.Reader) (string, error) {
	return readAll(name, source, 0)
}

func readAll(name string, source io.Reader, expectedSize int) (string, error) {
	buffer := bytes.NewBuffer(make([]byte, 0, expectedSize+bytes.MinRead))
	if _, err := buffer.ReadFrom(io.LimitReader(source, MaxSize+1)); err != nil {
		return "", failure(name, err)
	}
	if buffer.Len() > MaxSize {
		return "", failure(name, ErrTooLarge)
	}
	// Nothing else refers to the buffer, and a copy would double a large file.
	return unsafe.String(unsafe.SliceData(buffer.Bytes()), buffer.Len()), nil
}

// failure names the file as the user did, without the system call that failed.
func failure(path string, err error) error {
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathError.Err
	}
	return fmt.Errorf("%s: %w", path, err)
}
