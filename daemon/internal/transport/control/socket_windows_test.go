package control

import (
	"strings"
	"testing"
	"unsafe"

	"golang.org/x/sys/windows"

	"github.com/pillion-mcp/pillion/daemon/internal/config"
	"github.com/pillion-mcp/pillion/internal/testenv"
)

func TestThePipeIsTheUsersAlone(t *testing.T) {
	home, listeners := listening(t)
	serveEcho(t, listeners...)
	user, _ := currentUser()
	conn, err := dialPipe(t.Context(), pipeName(home, user), user)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = conn.Close() }()
	handle := windows.Handle(conn.(interface{ Fd() uintptr }).Fd())
	security, err := windows.GetSecurityInfo(handle, windows.SE_KERNEL_OBJECT, windows.DACL_SECURITY_INFORMATION)
	if err != nil {
		t.Fatal(err)
	}
	list, _, _ := security.DACL()
	var entry *windows.ACCESS_ALLOWED_ACE
	if list == nil || list.AceCount != 1 || windows.GetAce(list, 0, &entry) != nil || !user.Equals((*windows.SID)(unsafe.Pointer(&entry.SidStart))) {
		t.Errorf("the pipe allows %s", security)
	}
	somebodyElse, _ := windows.CreateWellKnownSid(windows.WinLocalServiceSid)
	if _, err := dialPipe(t.Context(), pipeName(home, user), somebodyElse); err == nil || !strings.Contains(err.Error(), "another user") {
		t.Errorf("a pipe with the wrong owner gave %v", err)
	}
}

func TestThePipesNameCannotBeTakenTwice(t *testing.T) {
	if testenv.UnderWine() {
		testenv.Skip(t, "Wine lets a second server make a pipe of the same name")
	}
	home, listeners := listening(t)
	serveEcho(t, listeners...)
	if _, err := Listen(home); err == nil {
		t.Error("the pipe's name was taken twice")
	}
}

func TestThePipeIsFoundInAnyLetterCase(t *testing.T) {
	home, listeners := listening(t)
	serveEcho(t, listeners...)
	shouted, _ := config.HomeAt(strings.ToUpper(home.Data) + `\`)
	if _, err := echo.Call(t.Context(), NewClient(shouted), ""); err != nil {
		t.Error(err)
	}
}

func TestTheFirstReleasesSocketWorksBothWays(t *testing.T) {
	home, listeners := listening(t)
	_ = listeners[0].Close()
	if len(listeners) == 1 {
		testenv.Skip(t, "this system has no Unix sockets")
	}
	serveEcho(t, listeners[1])
	if _, err := echo.Call(t.Context(), NewClient(home), ""); err != nil {
		t.Error(err)
	}
}
