package cli

import (
	"errors"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"
)

func TestAPanicInAHookBlocks(t *testing.T) {
	err := failClosed(time.Hour, func() error { panic("boom") })
	if err == nil || !strings.Contains(err.Error(), "boom") {
		t.Errorf("got %v", err)
	}
}

func TestAHookThatHangsBlocks(t *testing.T) {
	if os.Getenv("HOOK_TEST_HANG") != "" {
		_ = failClosed(time.Millisecond, func() error { time.Sleep(time.Minute); return nil })
		return
	}
	self := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	self.Env = append(os.Environ(), "HOOK_TEST_HANG=1")
	out, err := self.CombinedOutput()
	if exit, ok := errors.AsType[*exec.ExitError](err); !ok || exit.ExitCode() != 2 || !strings.Contains(string(out), "no verdict") {
		t.Errorf("%v: %s", err, out)
	}
}
