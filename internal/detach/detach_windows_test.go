package detach

import (
	"os/exec"
	"testing"
	"unsafe"

	"golang.org/x/sys/windows"

	"github.com/pillion-mcp/pillion/internal/testenv"
)

var isProcessInJob = windows.NewLazySystemDLL("kernel32.dll").NewProc("IsProcessInJob")

func TestAProcessLeavesItsParentsJobWhereItMay(t *testing.T) {
	job, err := windows.CreateJobObject(nil, nil)
	if err == nil {
		err = windows.AssignProcessToJobObject(job, windows.CurrentProcess())
	}
	if err != nil {
		t.Fatal(err)
	}
	for _, allowed := range []uint32{0, windows.JOB_OBJECT_LIMIT_BREAKAWAY_OK} {
		var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
		limits.BasicLimitInformation.LimitFlags = allowed
		if _, err := windows.SetInformationJobObject(job, windows.JobObjectExtendedLimitInformation, uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits))); err != nil {
			t.Fatal(err)
		}
		var reported windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
		_ = windows.QueryInformationJobObject(job, windows.JobObjectExtendedLimitInformation, uintptr(unsafe.Pointer(&reported)), uint32(unsafe.Sizeof(reported)), nil)
		if reported.BasicLimitInformation.LimitFlags != allowed {
			testenv.Skip(t, "this system does not report a job's limits")
		}
		cmd := exec.Command("cmd")
		if _, err := cmd.StdinPipe(); err != nil { // It waits for a command.
			t.Fatal(err)
		}
		exited, err := Start(cmd)
		if err != nil {
			t.Fatal(err)
		}
		var inJob int32
		_ = cmd.Process.WithHandle(func(process uintptr) {
			_, _, _ = isProcessInJob.Call(process, uintptr(job), uintptr(unsafe.Pointer(&inJob)))
		})
		if left := inJob == 0; left != (allowed != 0) {
			t.Errorf("with the limits %#x, the process left the job: %t", allowed, left)
		}
		_ = cmd.Process.Kill()
		<-exited
	}
}
