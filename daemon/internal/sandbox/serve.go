package sandbox

import (
	"encoding/json"
	"fmt"
	"os"
	"runtime"
	"runtime/debug"
)

// Serve is the life of a plugin's process. It returns when the daemon closes the pipe, or dies.
func Serve() error {
	// One thread for the script and one for the watchdog: a plugin cannot take over the machine's cores.
	runtime.GOMAXPROCS(2)
	engine := newEngine()
	engine.daemon = newPeer(os.Stdout, engine.handle)
	go engine.loop()
	return engine.daemon.read(os.Stdin)
}

func (e *engine) handle(method string, data json.RawMessage) (any, error) {
	switch method {
	case methodBuild:
		var s source
		if err := json.Unmarshal(data, &s); err != nil {
			return nil, err
		}
		defer func() { go debug.FreeOSMemory() }()
		return s.build()
	case methodLoad:
		var bundle Bundle
		if err := json.Unmarshal(data, &bundle); err != nil {
			return nil, err
		}
		return nil, e.inTurn(func() error { return e.load(bundle) })
	case methodRun:
		return e.run(data)
	case methodPing:
		return nil, e.inTurn(func() error { return nil })
	}
	return nil, fmt.Errorf("unknown request %q", method)
}
