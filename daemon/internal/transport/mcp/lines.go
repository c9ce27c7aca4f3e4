package mcp

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"sync"

	"github.com/mark3labs/mcp-go/mcp"
)

// idWindow is how much of each end of an oversized message is searched for its id.
const idWindow = 256

// lockedWriter keeps whole messages from two writers apart.
type lockedWriter struct {
	mu  sync.Mutex
	out io.Writer
}

func (w *lockedWriter) Write(message []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.out.Write(message)
}

// messageReader passes on the lines that fit MaxMessageBytes, which mcp-go would read whatever their size.
// It refuses the others itself, and drops blank lines and byte order marks.
type messageReader struct {
	in       *bufio.Reader
	refusals io.Writer
	pending  []byte
	err      error
}

func newMessageReader(in io.Reader, refusals io.Writer) *messageReader {
	return &messageReader{in: bufio.NewReader(in), refusals: refusals}
}

func (r *messageReader) Read(into []byte) (int, error) {
	for len(r.pending) == 0 {
		if r.err != nil {
			return 0, r.err
		}
		r.pending, r.err = r.next()
	}
	count := copy(into, r.pending)
	r.pending = r.pending[count:]
	return count, nil
}

func (r *messageReader) next() (line []byte, err error) {
	var head []byte
	for err = bufio.ErrBufferFull; errors.Is(err, bufio.ErrBufferFull); {
		var part []byte
		part, err = r.in.ReadSlice('\n')
		if line = append(line, part...); len(line) > MaxMessageBytes {
			if head == nil {
				head = bytes.Clone(line[:idWindow])
			}
			line = append(line[:0], line[len(line)-idWindow:]...)
		}
	}
	if head != nil {
		fmt.Fprintf(r.refusals, "%s\n", tooLarge(requestID(head, line[len(line)-idWindow:])))
		return nil, err
	}
	// Some shells put a byte order mark before what they pipe. This is a stream of UTF-8, and no file to decode.
	if line = bytes.TrimPrefix(line, []byte("\uFEFF")); len(bytes.TrimSpace(line)) == 0 {
		return nil, err
	}
	return line, err
}

func tooLarge(id []byte) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":%s,"error":{"code":%d,"message":"The message is over the limit of %d MiB, and nothing was done. Send less at a time."}}`,
		id, mcp.INVALID_REQUEST, MaxMessageBytes>>20)
}

// requestID finds a request's own id, which stands before or after its params, so that the client stops waiting.
func requestID(head, tail []byte) []byte {
	const id, member = `"id"\s*:\s*(0|-?[1-9]\d*|"[\w .:/-]*")\s*`, `"\w+"\s*:\s*"[^"\\]*"\s*`
	if found := regexp.MustCompile(`^\s*\{\s*(?:` + member + `,\s*)*` + id + `,`).FindSubmatch(head); found != nil {
		return found[1]
	}
	if found := regexp.MustCompile(`,\s*` + id + `(?:,\s*` + member + `)*\}\s*$`).FindSubmatch(tail); found != nil {
		return found[1]
	}
	return []byte("null")
}
