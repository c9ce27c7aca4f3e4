// Package loopback serves the pages of demos and plugin tests on a free local port.
package loopback

import (
	"net"
	"net/http"
	"time"
)

// Serve answers with handler until stop is called. The origin is like "http://127.0.0.1:1234".
func Serve(handler http.Handler) (origin string, stop func(), err error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", nil, err
	}
	server := &http.Server{Handler: handler, ReadHeaderTimeout: time.Minute}
	go func() { _ = server.Serve(listener) }()
	return "http://" + listener.Addr().String(), func() { _ = server.Close() }, nil
}
