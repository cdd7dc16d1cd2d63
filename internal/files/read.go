// Package files finds, reads and writes files. It never parses them.
package files

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"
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

// readAll reads in pieces, since a buffer that doubles would take three times
// the limit to refuse an endless source. A file of the expected size is one piece.
func readAll(name string, source io.Reader, expectedSize int) (string, error) {
	const laterPiece = 1 << 20
	var pieces []string
	for size, total := expectedSize+1, 0; ; size = laterPiece {
		piece := make([]byte, size)
		length, err := io.ReadFull(source, piece)
		// Nothing else refers to the piece, and a copy would double a large file.
		pieces = append(pieces, unsafe.String(unsafe.SliceData(piece), length))
		switch total += length; {
		case total > MaxSize:
			return "", failure(name, ErrTooLarge)
		case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
			return strings.Join(pieces, ""), nil
		case err != nil:
			return "", failure(name, err)
		}
	}
}

// failure names the file as the user did, without the system call that failed.
func failure(path string, err error) error {
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathError.Err
	}
	return fmt.Errorf("%s: %w", path, err)
}
