//go:build windows

package mcpclient

import (
	"unsafe"

	"golang.org/x/sys/windows"
)

// descendants is a job object, which takes in whatever its members start. Windows ends them all when its
// handle closes, even if Pillion itself is killed.
type descendants struct{ job windows.Handle }

func (f *descendants) note(leader int) {
	if f.job != 0 {
		return
	}
	var err error
	if f.job, err = windows.CreateJobObject(nil, nil); err != nil {
		return
	}
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	_, _ = windows.SetInformationJobObject(f.job, windows.JobObjectExtendedLimitInformation, uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)))
	if process, err := windows.OpenProcess(windows.PROCESS_SET_QUOTA|windows.PROCESS_TERMINATE, false, uint32(leader)); err == nil {
		_ = windows.AssignProcessToJobObject(f.job, process)
		_ = windows.CloseHandle(process)
	}
}

func (f *descendants) end(int, bool) { _ = windows.TerminateJobObject(f.job, 1) }
