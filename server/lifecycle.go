package server

import (
	"path/filepath"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
	"go.uber.org/zap"

	"github.com/ptx-lsp/ptx-lsp/internal/workspace"
)

// The phases of a connection, in order.
const (
	uninitialized = iota
	serving
	shutDown
)

// admit refuses a request that the present phase does not allow.
func (s *server) admit(method string) error {
	switch phase, initializes := s.phase.Load(), method == protocol.MethodInitialize; {
	case phase == uninitialized && !initializes:
		return jsonrpc2.NewError(jsonrpc2.Code(protocol.ErrorCodesServerNotInitialized), "the first request must be initialize")
	case phase == serving && initializes:
		return jsonrpc2.NewError(jsonrpc2.InvalidRequest, "the server is already initialized")
	case phase == shutDown:
		return jsonrpc2.NewError(jsonrpc2.InvalidRequest, "the server has shut down")
	}
	return nil
}

func (s *server) initialize(raw []byte) (*protocol.InitializeResult, error) {
	params, err := decode[protocol.InitializeParams](raw)
	if err != nil {
		return nil, err
	}
	s.client = featuresOf(&params.Capabilities)
	s.folders = workspaceFolders(params)
	s.workspace = workspace.NewIndex(s.positionUnit())
	s.initialOptions = params.InitializationOptions
	s.phase.Store(serving)
	s.applySettings(nil)
	if pid := orZero(params.ProcessID); pid > 0 {
		s.followParent(int(pid))
	}
	s.log.Info("initialized", zap.String("version", s.version), zap.String("client", params.ClientInfo.Name), zap.Strings("folders", s.folders))
	return &protocol.InitializeResult{
		Capabilities: s.capabilities(),
		ServerInfo:   protocol.ServerInfo{Name: "ptx-lsp", Version: protocol.NewOptional(s.version)},
	}, nil
}

// initialized starts what may send requests to the client.
func (s *server) initialized(*protocol.InitializedParams) error {
	s.watchFiles()
	s.indexWorkspace()
	s.registerFormatting()
	return nil
}

func workspaceFolders(params *protocol.InitializeParams) []string {
	folders, _ := params.WorkspaceFolders.Get()
	if root := params.RootURI; len(folders) == 0 && root != nil { //nolint:staticcheck // Older clients send nothing else.
		folders = []protocol.WorkspaceFolder{{URI: *root}}
	}
	var paths []string
	for _, folder := range folders {
		if folder.URI.IsFile() {
			paths = append(paths, folder.URI.FsPath())
		}
	}
	if root, _ := params.RootPath.Get(); len(folders) == 0 && filepath.IsAbs(root) { //nolint:staticcheck // Nor do the oldest.
		return []string{root}
	}
	return paths
}
