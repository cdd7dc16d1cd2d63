package server

import (
	"context"
	"errors"
	"strings"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
	"go.uber.org/zap"
)

// A requestHandler runs on the read loop, in order with the edits. It takes
// what it needs of the present state and returns the work, which runs
// concurrently.
type requestHandler func(s *server, params []byte) (work, error)

type work func(ctx context.Context) (result any, err error)

// A notificationHandler runs on the read loop, so it must be quick and must
// never wait for the client.
type notificationHandler func(s *server, params []byte) error

// dispatch handles one message. It returns no error for a notification, since
// jsonrpc2 would end the connection.
func (s *server) dispatch(ctx context.Context, message *jsonrpc2.Request) (result any, err error) {
	method := strings.Clone(message.Method()) // Only borrowed from the stream.
	err = s.containPanic(method, func() error {
		if !message.IsCall() {
			return s.handleNotification(method, message.Params())
		}
		result, err = s.handleRequest(ctx, method, message)
		return err
	})
	switch {
	case err == nil:
		return result, nil
	case !message.IsCall():
		s.log.Warn("notification failed", zap.String("method", method), zap.Error(err))
		return nil, nil
	default:
		return nil, responseError(err)
	}
}

func (s *server) handleNotification(method string, params []byte) error {
	if method == protocol.MethodExit {
		s.stop(errors.New("the client sent exit without a shutdown request"))
		return nil
	}
	if handle, known := notifications[method]; known && s.phase.Load() == serving {
		return handle(s, params)
	}
	return nil
}

func (s *server) handleRequest(pooled context.Context, method string, message *jsonrpc2.Request) (any, error) {
	if err := s.admit(method); err != nil {
		return nil, err
	}
	switch method {
	case protocol.MethodInitialize:
		return s.initialize(message.Params())
	case protocol.MethodShutdown:
		s.phase.Store(shutDown)
		return nil, nil
	}
	handle, known := requests[method]
	if !known {
		return nil, jsonrpc2.Errorf(jsonrpc2.MethodNotFound, "unknown method %.100q", method)
	}
	work, err := handle(s, message.Params())
	if err != nil {
		return nil, err
	}

	ctx, cancel := context.WithCancel(s.ctx)
	defer cancel()
	id := message.ID()
	s.running.Store(id, cancel)
	defer s.running.Delete(id)
	jsonrpc2.Async(pooled)
	return work(ctx)
}

func responseError(err error) error {
	if coded, ok := errors.AsType[*jsonrpc2.Error](err); ok {
		return coded
	}
	if errors.Is(err, context.Canceled) {
		return protocol.ErrRequestCancelled
	}
	return jsonrpc2.NewError(jsonrpc2.Code(protocol.LSPErrorCodesRequestFailed), err.Error())
}

func (s *server) cancelRequest(params *protocol.CancelParams) error {
	var id jsonrpc2.ID
	switch value := params.ID.(type) {
	case protocol.Integer:
		id = jsonrpc2.NewNumberID(int64(value))
	case protocol.String:
		id = jsonrpc2.NewStringID(string(value))
	}
	if cancel, ok := s.running.Load(id); ok {
		cancel.(context.CancelFunc)()
	}
	return nil
}

// onServer makes a handler for a request that is about no open document.
func onServer[P, R any](answer func(*server, context.Context, *P) (R, error)) requestHandler {
	return func(s *server, raw []byte) (work, error) {
		params, err := decode[P](raw)
		return func(ctx context.Context) (any, error) { return answer(s, ctx, params) }, err
	}
}

// onNotification makes a handler for a notification.
func onNotification[P any](handle func(*server, *P) error) notificationHandler {
	return func(s *server, raw []byte) error {
		params, err := decode[P](raw)
		if err != nil {
			return err
		}
		return handle(s, params)
	}
}

// decode reads the params of a message. Absent params are taken as empty.
func decode[P any](raw []byte) (*P, error) {
	params := new(P)
	if len(raw) == 0 {
		return params, nil
	}
	if err := protocol.Unmarshal(raw, params); err != nil {
		return nil, jsonrpc2.Errorf(jsonrpc2.InvalidParams, "invalid params: %v", err)
	}
	return params, nil
}
