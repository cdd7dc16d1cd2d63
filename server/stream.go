package server

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"
	"sync"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"

	"github.com/ptx-lsp/ptx-lsp/internal/files"
)

// maxMessageSize leaves room for the largest file and its JSON escapes.
const maxMessageSize = 2 * files.MaxSize

const (
	lengthHeader = "content-length:"
	// maxHeaderLine is how much is kept of the end of a header line.
	maxHeaderLine = 256
)

// A stream frames LSP messages. Unlike the streams of jsonrpc2, it bounds what
// it allocates and outlives a bad message: it reports that one and reads on.
type stream struct {
	in *bufio.Reader
	// rejected is told of each message that could not be read.
	rejected func(error)
	// ended is told when the client can no longer be heard or reached.
	ended func(error)

	writing sync.Mutex
	out     *bufio.Writer
}

// Read returns the next well-formed message.
func (s *stream) Read(ctx context.Context) (jsonrpc2.Message, int64, error) {
	growStack(0)
	for {
		message, size, err := s.readFrame()
		if err == nil {
			return message, size, nil
		}
		if _, malformed := errors.AsType[*jsonrpc2.Error](err); !malformed {
			s.ended(err)
			return nil, 0, err
		}
		s.rejected(err)
		if _, err := s.Write(ctx, jsonrpc2.NewResponse(jsonrpc2.ID{}, nil, err)); err != nil {
			return nil, 0, err
		}
	}
}

// growStack grows the stack before a message comes. Each request is read and answered on a new
// goroutine, and growing by steps would take a sixth of the time of a hover.
//
//go:noinline
func growStack(i int) byte {
	var frame [16 << 10]byte
	return frame[i]
}

// readFrame does not skip the body of a frame whose length it refuses, for the
// length may be a lie. The search for the next header passes over it.
func (s *stream) readFrame() (jsonrpc2.Message, int64, error) {
	declared, err := s.readDeclaredLength()
	if err != nil {
		return nil, 0, err
	}
	length, err := strconv.Atoi(declared)
	if err != nil || length < 0 || length > maxMessageSize {
		return nil, 0, jsonrpc2.Errorf(jsonrpc2.ParseError,
			"Content-Length is %q, but a message may have 0 to %d bytes", declared, maxMessageSize)
	}
	body, err := s.readBody(length)
	if err != nil {
		return nil, 0, err
	}
	message, err := jsonrpc2.DecodeMessage(body)
	return message, int64(length), err
}

// readBody allocates as the bytes arrive, so that a false length cannot use up the memory.
func (s *stream) readBody(length int) ([]byte, error) {
	const trusted, growth = 16 << 20, 4
	var body []byte
	for len(body) < length {
		larger := make([]byte, min(length, max(trusted, growth*len(body))))
		if _, err := io.ReadFull(s.in, larger[copy(larger, body):]); err != nil {
			return nil, err
		}
		body = larger
	}
	return body, nil
}

// readDeclaredLength reads to the end of the next header that has a length.
// What is left of a bad frame may stand before it on the same line.
func (s *stream) readDeclaredLength() (string, error) {
	declared, found := "", false
	for {
		line, err := s.readLineEnd()
		if err != nil {
			return "", err
		}
		line = bytes.ToLower(bytes.TrimSpace(line))
		if at := bytes.LastIndex(line, []byte(lengthHeader)); at >= 0 {
			declared, found = string(bytes.TrimSpace(line[at+len(lengthHeader):])), true
		} else if found && len(line) == 0 {
			return declared, nil
		}
	}
}

// readLineEnd reads a line of any length and returns its last bytes.
func (s *stream) readLineEnd() ([]byte, error) {
	var end []byte
	for {
		piece, err := s.in.ReadSlice('\n')
		end = append(end, piece[max(0, len(piece)-maxHeaderLine):]...)
		end = end[max(0, len(end)-maxHeaderLine):]
		if !errors.Is(err, bufio.ErrBufferFull) {
			return end, err
		}
	}
}

// Write sends one message. It may be called from any goroutine.
func (s *stream) Write(_ context.Context, message jsonrpc2.Message) (int64, error) {
	body, err := jsonrpc2.EncodeMessage(message)
	if err != nil {
		return 0, err
	}
	s.writing.Lock()
	defer s.writing.Unlock()
	// A bufio.Writer keeps its first error for Flush.
	_, _ = fmt.Fprintf(s.out, "Content-Length: %d\r\n\r\n", len(body))
	_, _ = s.out.Write(body)
	if err := s.out.Flush(); err != nil {
		s.ended(err)
		return 0, err
	}
	return int64(len(body)), nil
}

// Close does nothing: the reader and the writer belong to the caller of Serve.
func (*stream) Close() error { return nil }

// codec is the only JSON encoding that understands the unions of protocol.
type codec struct{}

func (codec) Marshal(value any) ([]byte, error)      { return protocol.Marshal(value) }
func (codec) Unmarshal(data []byte, value any) error { return protocol.Unmarshal(data, value) }
