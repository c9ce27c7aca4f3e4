package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/godbus/dbus/v5"

	"github.com/pillion-mcp/pillion/e2e/desktop"
	"github.com/pillion-mcp/pillion/extension"
)

// trayMenu reads and clicks the tray's menu as a desktop's panel does.
type trayMenu struct {
	t          *testing.T
	menu, icon dbus.BusObject
}

type trayNode struct {
	ID         int32
	Properties map[string]dbus.Variant
	Children   []dbus.Variant
}

func (n trayNode) find(label string) (id int32) {
	if text, _ := n.Properties["label"].Value().(string); strings.HasPrefix(text, label) {
		return n.ID
	}
	for _, variant := range n.Children {
		var child trayNode
		if id == 0 && variant.Store(&child) == nil {
			id = child.find(label)
		}
	}
	return id
}

// item returns the id of the item whose label starts so, or 0. The menu must be completely drawn.
func (m trayMenu) item(label string) int32 {
	var revision uint32
	var root trayNode
	_ = m.menu.Call("com.canonical.dbusmenu.GetLayout", 0, int32(0), int32(-1), []string{}).Store(&revision, &root)
	if root.find("Quit") == 0 {
		return 0
	}
	return root.find(label)
}

func (m trayMenu) await(label string) {
	m.t.Helper()
	desktop.Eventually(m.t, "the menu item "+label, func() bool { return m.item(label) != 0 })
}

// click tries until it has its effect, because a click on a menu that is being redrawn is rightly lost.
func (m trayMenu) click(label string, worked func() bool) {
	m.t.Helper()
	m.await(label)
	desktop.Eventually(m.t, label+" to work", func() bool {
		if id := m.item(label); id != 0 {
			m.menu.Call("com.canonical.dbusmenu.Event", 0, id, "clicked", dbus.MakeVariant(""), uint32(0))
		}
		return worked()
	})
}

func TestTheTrayOverDBus(t *testing.T) {
	session := desktop.NewSession(t)
	home := t.TempDir()
	d := desktop.New(t, desktop.Options{Policy: `approvals = "risky"`, Env: slices.Concat(ownUser(t), session.Env, []string{"HOME=" + home})})
	opened := filepath.Join(d.Root, "opened")
	standIn(t, filepath.Join(d.Root, "tools", "xdg-open"), `echo "$1" >> `+opened)
	cmd := d.Command("tray")
	cmd.Env = append(cmd.Env, "PATH="+filepath.Join(d.Root, "tools"))
	exited := desktop.Background(t, cmd)
	name := fmt.Sprintf("org.kde.StatusNotifierItem-%d-1", cmd.Process.Pid)
	session.AwaitName(name)
	tray := trayMenu{t, session.Object(name, "/StatusNotifierItem/menu"), session.Object(name, "/StatusNotifierItem")}
	icons := map[string]bool{}
	reaches := func(state string) {
		t.Helper()
		tray.await(state)
		desktop.Eventually(t, "an icon of its own for "+state, func() bool {
			pixels, _ := tray.icon.GetProperty("org.kde.StatusNotifierItem.IconPixmap")
			seen := icons[pixels.String()]
			icons[pixels.String()] = true
			return !seen && len(pixels.String()) > 1000
		})
	}
	answered := func() bool { return tray.item("Deny") == 0 && len(waitingApprovals(d)) == 0 }
	reaches("Idle")
	tray.await("Browser: Chrom")
	d.MustRun("tray").Match(`shown already`)

	agent := d.Agent(t)
	agent.Open(lampShop)
	reaches("Working")
	tray.await("Client: e2e")
	reply := agent.Go("browser_click", desktop.Args{"target": agent.Ref(`button "Place order"`)})
	reaches("Needs you")
	tray.click("Approve", answered)
	reply().Match(`Clicked`)
	reply = agent.Go("browser_click", desktop.Args{"target": agent.Ref(`button "Place order"`)})
	tray.click("Deny", answered)
	reply().Match(`(?i)denied`)
	agent.Site.HeardOnly("ordered")

	tray.click("Pause", func() bool { return d.Status().Paused })
	reaches("Paused")
	agent.Refused("browser_snapshot", nil)
	tray.click("Resume", func() bool { return !d.Status().Paused })
	for label, file := range map[string]string{"Open config": "config.toml", "Open log": "pillion.log"} {
		tray.click(label, func() bool {
			paths, _ := os.ReadFile(opened)
			return strings.Contains(string(paths), file)
		})
	}

	agent.Close()
	d.MustRun("stop")
	reaches("Disconnected")
	tray.await("Problem: Socket")
	tray.click("Start Pillion", func() bool { return d.Run("status").OK() })
	tray.await("Idle")

	desktop.WriteFile(t, home+"/.config/chromium/Profile 2/Local Extension Settings/"+extension.ID+"/LOG", "")
	standIn(t, filepath.Join(d.Root, "tools", "chromium"), `echo "$1" >> `+opened)
	d.User().Close()
	tray.click("Open browser", func() bool {
		flags, _ := os.ReadFile(opened)
		return strings.Contains(string(flags), "--profile-directory=Profile 2")
	})
	tray.click("Quit", func() bool { return tray.item("Quit") == 0 })
	<-exited
}
