package e2e

import (
	"strings"
	"testing"
)

func TestLogsFollowShowsARefusalWithAnExceptionThatWorks(t *testing.T) {
	s := newSandbox(t)
	var shown transcript
	follow := s.command(s.binary, "logs", "--follow", "--action", "deny")
	follow.Stdout = &shown
	must(t, follow.Start())
	defer func() { _, _ = follow.Process.Kill(), follow.Wait() }()

	refused := func(path string) bool {
		proxy := s.connect(s.wrap(s.mock(mockScript{}).command, "--name", "files")...)
		defer proxy.close()
		return proxy.call("read_file", object{"path": s.path(path)}).refused()
	}
	if !refused(".env") {
		t.Fatal("the call was not refused")
	}
	const lead = "add this to your policy:\n"
	eventually(t, "the refusal is shown", func() bool { return strings.Contains(shown.String(), lead) })
	wantContains(t, shown.String(), "DENY", "files", "read_file", "[block-env-files]")

	_, exception, _ := strings.Cut(shown.String(), lead)
	s.write(".mcpwall.yml", "version: 1\n"+exception)
	if refused(".env") || !refused("api/.env") {
		t.Errorf("the exception does not let just this call through:\n%s", exception)
	}
}
