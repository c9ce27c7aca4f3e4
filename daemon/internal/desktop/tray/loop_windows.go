package tray

import "golang.org/x/sys/windows"

var postThreadMessage = windows.NewLazySystemDLL("user32.dll").NewProc("PostThreadMessageW")

// loopEnder returns a function that ends this thread's message loop. The library's Quit needs a window, which
// Windows may have refused along with the icon.
func loopEnder() func() {
	const quit = 0x0012 // WM_QUIT
	thread := windows.GetCurrentThreadId()
	return func() { _, _, _ = postThreadMessage.Call(uintptr(thread), quit, 0, 0) }
}
