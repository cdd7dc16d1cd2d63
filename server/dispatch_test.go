package server

import (
	"context"
	"errors"
	"net"
	"testing"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
)

// connect serves in this process, so that a test can add methods of its own.
func connect(t testing.TB, client jsonrpc2.Handler) jsonrpc2.Conn {
	ours, theirs := net.Pipe()
	served := make(chan error)
	go func() { served <- Serve(t.Context(), theirs, theirs, Options{}) }()
	conn := jsonrpc2.NewConn(jsonrpc2.NewStream(ours))
	conn.Go(t.Context(), client)
	t.Cleanup(func() { ours.Close(); <-served })
	if _, err := conn.Call(t.Context(), "initialize", struct{}{}, nil); err != nil {
		t.Fatal(err)
	}
	return conn
}

func addRequest(t *testing.T, method string, answer func(ctx context.Context) error) {
	requests[method] = onServer(func(_ *server, ctx context.Context, _ *struct{}) (any, error) { return nil, answer(ctx) })
	t.Cleanup(func() { delete(requests, method) })
}

func TestAPanicFailsOneMessage(t *testing.T) {
	addRequest(t, "test/panic", func(context.Context) error { panic("on purpose") })
	notifications["test/panic"] = func(*server, []byte) error { panic("on purpose") }
	t.Cleanup(func() { delete(notifications, "test/panic") })
	conn := connect(t, jsonrpc2.MethodNotFoundHandler)

	if err := conn.Notify(t.Context(), "test/panic", nil); err != nil {
		t.Fatal(err)
	}
	if _, err := conn.Call(t.Context(), "test/panic", nil, nil); !errors.Is(err, jsonrpc2.ErrInternal) {
		t.Errorf("the request gave %v", err)
	}
	if _, err := conn.Call(t.Context(), "shutdown", nil, nil); err != nil {
		t.Errorf("afterwards: %v", err)
	}
}

func TestARequestCanBeCancelled(t *testing.T) {
	started := make(chan struct{})
	addRequest(t, "test/wait", func(ctx context.Context) error {
		close(started)
		<-ctx.Done()
		return ctx.Err()
	})
	conn := connect(t, jsonrpc2.MethodNotFoundHandler)
	go func() {
		<-started
		const secondRequest = 2
		_ = conn.Notify(t.Context(), "$/cancelRequest", map[string]int{"id": secondRequest}) // The call below would fail too.
	}()
	if _, err := conn.Call(t.Context(), "test/wait", nil, nil); !errors.Is(err, protocol.ErrRequestCancelled) {
		t.Errorf("the request gave %v", err)
	}
}
