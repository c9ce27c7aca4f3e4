package sandbox

import (
	"encoding/json"
	"fmt"
	"os"
	"runtime"
	"runtime/debug"
)

// Serve is the main function of a sandbox process. It returns when the daemon closes the pipe, or dies.
func Serve(args []string) error {
	var limits Limits
	if len(args) != 1 || json.Unmarshal([]byte(args[0]), &limits) != nil {
		die("the daemon is from another version of Pillion; run `pillion stop`")
	}
	// One thread for the script and one for the watchdog: a script cannot take over the machine's cores.
	runtime.GOMAXPROCS(2)
	engine := newEngine(limits)
	engine.daemon = newPeer(os.Stdout, engine.handle)
	go engine.loop()
	return engine.daemon.read(os.Stdin)
}

func (e *engine) handle(method string, data json.RawMessage) (any, error) {
	switch method {
	case methodBuild:
		var s Source
		if err := json.Unmarshal(data, &s); err != nil {
			return nil, err
		}
		if s.Folder != "" {
			defer func() { go debug.FreeOSMemory() }()
		}
		return s.build()
	case methodPrepare:
		var runtime Runtime
		if err := json.Unmarshal(data, &runtime); err != nil {
			return nil, err
		}
		return nil, e.inTurn(func() error { return e.prepare(runtime) })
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
