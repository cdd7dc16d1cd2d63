package lsptest

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/textproto"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"
)

// patience only turns a hang into a failure. No test depends on its length.
const patience = 60 * time.Second

// Object is a JSON object.
type Object = map[string]any

// Options say how a client introduces itself.
type Options struct {
	// Capabilities is JSON. It defaults to FullCapabilities; "{}" is the barest client.
	Capabilities string
	// Settings is the JSON sent as initializationOptions.
	Settings string
	// Root is the path of the workspace's folder, if there is one.
	Root string
}

// FullCapabilities are those of a modern editor that counts in UTF-16.
const FullCapabilities = `{
	"experimental": {"commands": {"commands": ["ptx.showControlFlowGraph", "ptx.showPtx", "ptx.showPicture", "ptx.runKernel"]}},
	"window": {"workDoneProgress": true},
	"workspace": {
		"didChangeWatchedFiles": {"dynamicRegistration": true},
		"codeLens": {"refreshSupport": true},
		"inlayHint": {"refreshSupport": true}
	},
	"textDocument": {
		"publishDiagnostics": {"relatedInformation": true, "versionSupport": true, "tagSupport": {"valueSet": [1, 2]}},
		"codeAction": {"codeActionLiteralSupport": {"codeActionKind": {"valueSet": ["quickfix"]}}},
		"hover": {"contentFormat": ["markdown", "plaintext"]},
		"completion": {"completionItem": {"snippetSupport": true, "documentationFormat": ["markdown"]}},
		"signatureHelp": {"signatureInformation": {"documentationFormat": ["markdown"], "parameterInformation": {"labelOffsetSupport": true}}},
		"documentSymbol": {"hierarchicalDocumentSymbolSupport": true},
		"rename": {"prepareSupport": true}
	}
}`

// A Message is anything that the server sent.
type Message struct {
	ID     json.RawMessage `json:"id"`
	Method string          `json:"method"`
	Params json.RawMessage `json:"params"`
	Result json.RawMessage `json:"result"`
	Error  *ResponseError  `json:"error"`
}

// A ResponseError is the server's refusal of a request.
type ResponseError struct {
	Code    int    `json:"code"`
	Message string `json:"message"`
}

// A Client talks to one server process. Its methods fail the test on any
// trouble, and must be called from the test's goroutine.
type Client struct {
	// Server is the server's answer to initialize.
	Server protocol.InitializeResult

	t        testing.TB
	process  *exec.Cmd
	log      bytes.Buffer
	lastID   int
	untitled int // documents opened without a URI

	writing sync.Mutex
	stdin   io.WriteCloser
	stdout  io.ReadCloser

	arrival chan struct{} // closed when the server's output ends
	mu      sync.Mutex
	unread  []Message
}

// Start runs a server and initializes it. The server ends with the test, which
// fails if it panicked or raced.
func Start(t testing.TB, options Options) *Client {
	t.Helper()
	c := Launch(t)
	params := Object{"processId": nil, "rootUri": nil, "capabilities": json.RawMessage(FullCapabilities)}
	if options.Capabilities != "" {
		params["capabilities"] = json.RawMessage(options.Capabilities)
	}
	if options.Settings != "" {
		params["initializationOptions"] = json.RawMessage(options.Settings)
	}
	if options.Root != "" {
		params["rootUri"] = uri.File(options.Root)
	}
	c.Call("initialize", params, &c.Server)
	c.Notify("initialized", Object{})
	return c
}

// Launch is Start without the initialization, and with command-line arguments.
func Launch(t testing.TB, args ...string) *Client {
	t.Helper()
	c := &Client{t: t, process: newCommand(t, args...), arrival: make(chan struct{}, 1)}
	c.process.Stderr = &c.log
	var err error
	c.stdin, err = c.process.StdinPipe()
	c.must(err)
	c.stdout, err = c.process.StdoutPipe()
	c.must(err)
	c.must(c.process.Start())
	go c.receive()
	t.Cleanup(func() {
		c.stdin.Close()
		c.ExitCode()
		if log := c.log.String(); strings.Contains(log, "goroutine ") || t.Failed() {
			t.Errorf("the server's log:\n%s", log)
		}
	})
	return c
}

// ExitCode waits for the server to end.
func (c *Client) ExitCode() int {
	c.t.Helper()
	if c.process.ProcessState == nil {
		hung := time.AfterFunc(patience, func() { _ = c.process.Process.Kill() })
		_ = c.process.Wait() // The exit code tells the same.
		if !hung.Stop() {
			c.t.Error("the server did not exit")
		}
	}
	return c.process.ProcessState.ExitCode()
}

// StopListening closes the client's end of the server's output.
func (c *Client) StopListening() { c.stdout.Close() }

// Call sends a request and decodes its result into the pointer result.
func (c *Client) Call(method string, params, result any) {
	c.t.Helper()
	response := c.Response(c.Send(method, params))
	if response.Error != nil {
		c.t.Fatalf("%s: %+v", method, *response.Error)
	}
	if result != nil {
		c.Decode(response.Result, result)
	}
}

// Refusal sends a request that must fail, and returns the error.
func (c *Client) Refusal(method string, params any) ResponseError {
	c.t.Helper()
	response := c.Response(c.Send(method, params))
	if response.Error == nil {
		c.t.Fatalf("%s was not refused, but gave %s", method, response.Result)
	}
	return *response.Error
}

// Send sends a request and returns its id without waiting.
func (c *Client) Send(method string, params any) int {
	c.t.Helper()
	c.lastID++
	c.must(c.send(Object{"id": c.lastID, "method": method, "params": params}))
	return c.lastID
}

// Response waits for the response to a request.
func (c *Client) Response(id int) Message {
	c.t.Helper()
	return c.Await(fmt.Sprint("response ", id), func(m Message) bool { return m.Method == "" && string(m.ID) == strconv.Itoa(id) })
}

// Notify sends a notification.
func (c *Client) Notify(method string, params any) {
	c.t.Helper()
	c.must(c.send(Object{"method": method, "params": params}))
}

// Write sends bytes as they are, with no header.
func (c *Client) Write(raw string) {
	c.t.Helper()
	c.must(c.write(raw))
}

// Frame puts the header before the body of a message.
func Frame(body string) string {
	return fmt.Sprintf("Content-Length: %d\r\n\r\n%s", len(body), body)
}

// Receive waits for the server's next notification or request with the given
// method, and decodes its params. Requests have been answered with null.
func (c *Client) Receive(method string, params any) {
	c.t.Helper()
	message := c.Await(method, func(m Message) bool { return m.Method == method })
	if params != nil {
		c.Decode(message.Params, params)
	}
}

// Await waits for the oldest unread message that matches, and marks it read.
func (c *Client) Await(what string, matches func(Message) bool) Message {
	c.t.Helper()
	deadline := time.After(patience)
	for open := true; ; {
		if message, ok := c.Take(matches); ok {
			return message
		}
		if !open {
			c.t.Fatalf("the server ended before its %s", what)
		}
		select {
		case _, open = <-c.arrival:
		case <-deadline:
			c.t.Fatalf("no %s came", what)
		}
	}
}

// Take is Await without the waiting.
func (c *Client) Take(matches func(Message) bool) (Message, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	i := slices.IndexFunc(c.unread, matches)
	if i < 0 {
		return Message{}, false
	}
	message := c.unread[i]
	c.unread = slices.Delete(c.unread, i, i+1)
	return message, true
}

// Decode reads JSON from the server into a pointer, usually to a protocol type.
func (c *Client) Decode(data []byte, value any) {
	c.t.Helper()
	if err := protocol.Unmarshal(data, value); err != nil {
		c.t.Fatalf("decoding %.300s: %v", data, err)
	}
}

func (c *Client) send(message Object) error {
	message["jsonrpc"] = "2.0"
	body, err := protocol.Marshal(message)
	if err != nil {
		return err
	}
	return c.write(Frame(string(body)))
}

func (c *Client) write(raw string) error {
	c.writing.Lock()
	defer c.writing.Unlock()
	_, err := io.WriteString(c.stdin, raw)
	return err
}

// receive reads with the standard library alone, so that it shares no mistake
// with the server.
func (c *Client) receive() {
	defer close(c.arrival)
	in := textproto.NewReader(bufio.NewReader(c.stdout))
	for {
		header, err := in.ReadMIMEHeader()
		if err != nil {
			return
		}
		length, _ := strconv.Atoi(header.Get("Content-Length"))
		body := make([]byte, length)
		var message Message
		if _, err := io.ReadFull(in.R, body); err != nil || json.Unmarshal(body, &message) != nil {
			return
		}
		if message.Method != "" && message.ID != nil {
			// The server may be writing and not reading, so this must not block the loop.
			go func() { _ = c.send(Object{"id": message.ID, "result": nil}) }()
		}
		c.mu.Lock()
		c.unread = append(c.unread, message)
		c.mu.Unlock()
		select {
		case c.arrival <- struct{}{}:
		default:
		}
	}
}

func (c *Client) must(err error) {
	c.t.Helper()
	if err != nil {
		c.t.Fatal(err)
	}
}
