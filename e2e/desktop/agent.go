package desktop

import (
	"maps"
	"testing"
)

// Agent is what most tests need: a fresh client, and a site of its own whose tabs are closed afterwards.
type Agent struct {
	*Client
	Site *Site
}

// Agent makes an agent for a test or subtest. The flags are those of `pillion mcp`.
func (d *Desktop) Agent(t testing.TB, flags ...string) *Agent {
	t.Helper()
	site := NewSite(t)
	t.Cleanup(func() {
		for _, browser := range d.browsers {
			_ = User{browser, t}.CloseTabs(":" + site.Port + "/")
		}
	})
	return &Agent{d.For(t).Client(flags...), site}
}

// Open serves the HTML at a new address and navigates there, with any further arguments of browser_navigate.
func (a *Agent) Open(html string, more ...Args) Reply {
	a.t.Helper()
	args := Args{"url": a.Site.Page(html)}
	for _, extra := range more {
		maps.Copy(args, extra)
	}
	return a.Must("browser_navigate", args)
}

// Click clicks what the snapshot's first matching line stands for. The click may be refused.
func (a *Agent) Click(pattern string) Reply {
	a.t.Helper()
	return a.Call("browser_click", Args{"target": a.Ref(pattern)})
}

// Type types into what the snapshot's first matching line stands for. The typing may be refused.
func (a *Agent) Type(pattern, text string) Reply {
	a.t.Helper()
	return a.Call("browser_type", Args{"target": a.Ref(pattern), "text": text})
}
