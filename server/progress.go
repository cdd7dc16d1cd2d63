package server

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"

	"go.lsp.dev/protocol"
)

type progressTokens struct {
	last    atomic.Int64
	cancels sync.Map // protocol.ProgressToken -> context.CancelFunc
}

// withProgress shows title in the editor while task runs, if the editor can.
// The task may report how far it is, and its context ends if the user cancels.
// It waits for the client, so it must not be called on the read loop.
func (s *server) withProgress(ctx context.Context, title string, task func(ctx context.Context, report func(done, total int))) {
	token := protocol.String(fmt.Sprint("ptx-", s.progress.last.Add(1)))
	if !s.client.progress || !s.createProgress(ctx, token) {
		task(ctx, func(int, int) {})
		return
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	s.progress.cancels.Store(token, cancel)
	defer s.progress.cancels.Delete(token)

	s.sendProgress(token, &protocol.WorkDoneProgressBegin{Kind: "begin", Title: title, Cancellable: new(true)})
	defer s.sendProgress(token, &protocol.WorkDoneProgressEnd{Kind: "end"})
	var shown atomic.Uint32
	task(ctx, func(done, total int) {
		if percent := uint32(100 * done / max(total, 1)); shown.Swap(percent) != percent {
			s.sendProgress(token, &protocol.WorkDoneProgressReport{Kind: "report", Message: new(fmt.Sprintf("%d/%d", done, total)), Percentage: &percent})
		}
	})
}

func (s *server) createProgress(ctx context.Context, token protocol.ProgressToken) bool {
	_, err := s.conn.Call(ctx, protocol.MethodWindowWorkDoneProgressCreate, &protocol.WorkDoneProgressCreateParams{Token: token}, nil)
	return err == nil
}

func (s *server) sendProgress(token protocol.ProgressToken, value any) {
	s.notify(protocol.MethodProgress, &protocol.ProgressParams{Token: token, Value: rawJSON(value)})
}

func (s *server) cancelProgress(params *protocol.WorkDoneProgressCancelParams) error {
	if cancel, ok := s.progress.cancels.Load(params.Token); ok {
		cancel.(context.CancelFunc)()
	}
	return nil
}

// rawJSON encodes a protocol value for a field that may hold any JSON.
func rawJSON(value any) protocol.LSPAny {
	encoded, err := protocol.Marshal(value)
	if err != nil {
		panic(err) // The types of protocol always encode.
	}
	return encoded
}
