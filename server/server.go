// Package server speaks the Language Server Protocol for PTX. It is the only
// package that knows LSP, and it never judges PTX itself.
package server

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"runtime/debug"
	"sync"
	"sync/atomic"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
	"go.uber.org/zap"

	"github.com/ptx-lsp/ptx-lsp/internal/ide"
	"github.com/ptx-lsp/ptx-lsp/internal/workspace"
)

// Options are the optional parts of a server.
type Options struct {
	// Version is reported to the client.
	Version string
	// Log receives the server's log. If it is nil, nothing is logged.
	Log *zap.Logger
}

// Serve answers one client until it sends exit, the connection ends or ctx is
// done. It returns nil if the client asked for shutdown first. It does not
// close in, on which one goroutine may still be blocked.
func Serve(ctx context.Context, in io.Reader, out io.Writer, options Options) error {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	s := &server{ctx: ctx, stop: stop, version: options.Version, log: options.Log}
	if s.log == nil {
		s.log = zap.NewNop()
	}
	s.currentSettings.Store(new(defaultSettings()))
	s.conn = jsonrpc2.NewConn(&stream{
		in:       bufio.NewReader(in),
		out:      bufio.NewWriterSize(out, 64<<10), // Most answers then take one write.
		rejected: func(err error) { s.warnUser("A message from the editor was dropped: %v", err) },
		ended:    func(err error) { stop(fmt.Errorf("the client left without a shutdown request: %w", err)) },
	}, jsonrpc2.WithCodec(codec{}))
	s.conn.Go(ctx, s.dispatch)

	<-ctx.Done()
	s.waitForTasks()
	if s.phase.Load() == shutDown {
		return nil
	}
	return context.Cause(ctx)
}

type server struct {
	// ctx ends with the connection. Background work derives from it.
	ctx     context.Context
	stop    context.CancelCauseFunc
	conn    jsonrpc2.Conn
	log     *zap.Logger
	version string

	// These are set by initialize and constant afterwards.
	client         clientFeatures
	folders        []string // paths of the workspace's folders at the start
	initialOptions protocol.LSPAny
	workspace      *workspace.Index

	phase           atomic.Int32
	documents       documents
	compilations    compilations
	currentSettings atomic.Pointer[settings]
	running         sync.Map                   // jsonrpc2.ID of a request -> its context.CancelFunc
	offered         atomic.Pointer[[]ide.Item] // the latest completions, which hold on to their document
	progress        progressTokens
	warned          sync.Map // the messages of warnUserOnce

	tasksMu     sync.Mutex // keeps a task from starting while Serve waits for them
	tasksClosed bool
	tasks       sync.WaitGroup
}

// inBackground runs task on its own goroutine. Serve waits for it, so it must
// end soon after s.ctx does. A panic ends the task and not the server.
func (s *server) inBackground(name string, task func()) {
	s.tasksMu.Lock()
	defer s.tasksMu.Unlock()
	if s.tasksClosed {
		return
	}
	s.tasks.Go(func() {
		_ = s.containPanic(name, func() error { task(); return nil })
	})
}

func (s *server) waitForTasks() {
	s.tasksMu.Lock()
	s.tasksClosed = true
	s.tasksMu.Unlock()
	s.tasks.Wait()
}

// containPanic runs work, and logs a panic in it and returns it as an error.
func (s *server) containPanic(name string, work func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			s.log.Error("panic", zap.String("in", name), zap.Any("cause", cause), zap.ByteString("stack", debug.Stack()))
			err = jsonrpc2.Errorf(jsonrpc2.InternalError, "%s failed, which is a bug in ptx-lsp: %v", name, cause)
		}
	}()
	return work()
}

// notify sends a notification. A failure ends the connection by itself.
func (s *server) notify(method string, params any) {
	if err := s.conn.Notify(s.ctx, method, params); err != nil && s.ctx.Err() == nil {
		s.log.Warn("cannot notify", zap.String("method", method), zap.Error(err))
	}
}

// ask sends a request whose result does not matter, without waiting for it.
func (s *server) ask(method string, params any) {
	s.inBackground(method, func() {
		if _, err := s.conn.Call(s.ctx, method, params, nil); err != nil && !errors.Is(err, context.Canceled) {
			s.log.Warn("the client refused", zap.String("method", method), zap.Error(err))
		}
	})
}

// warnUser logs a message and has the editor show it.
func (s *server) warnUser(format string, args ...any) {
	message := fmt.Sprintf(format, args...)
	s.log.Warn(message)
	if s.phase.Load() == serving {
		s.notify(protocol.MethodWindowShowMessage, &protocol.ShowMessageParams{Type: protocol.MessageTypeWarning, Message: message})
	}
}

// warnUserOnce is for trouble that comes up again until the user mends it.
func (s *server) warnUserOnce(message string) {
	if _, repeated := s.warned.LoadOrStore(message, true); !repeated {
		s.warnUser("%s", message)
	}
}
