//go:build linux

// Package sqltest is test support, and no part of the program. It starts a PostgreSQL server for one test,
// which listens only on a socket in its own folder.
package sqltest

import (
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"
)

// Postgres is a running server. Its superuser and its database are both called postgres.
type Postgres struct {
	Folder   string // It holds the data and the socket.
	programs string
}

// Missing skips a test for want of a program, except in CI, where nothing may be skipped for that.
func Missing(t testing.TB, program string) {
	t.Helper()
	if os.Getenv("CI") != "" {
		t.Fatalf("%s is not installed", program)
	}
	t.Skipf("this test needs %s, which is not installed", program)
}

// StartPostgres starts a server with an empty database, and stops it when the test ends.
func StartPostgres(t testing.TB) *Postgres {
	t.Helper()
	server := &Postgres{programs: findPrograms(t)}
	var err error
	// TMPDIR may be too long for a socket's path, or closed to the user that runs the server.
	server.Folder, err = os.MkdirTemp("/tmp", "pg")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(server.Folder) })

	process := &syscall.SysProcAttr{Pdeathsig: syscall.SIGQUIT}
	if os.Getuid() == 0 { // PostgreSQL refuses to run as root.
		const nobody = 65534
		process.Credential = &syscall.Credential{Uid: nobody, Gid: nobody}
		if err := os.Chown(server.Folder, nobody, nobody); err != nil {
			t.Fatal(err)
		}
	}
	initdb := server.command("initdb", "-D", "data", "-U", "postgres", "-A", "trust", "-E", "UTF8", "--no-sync")
	initdb.SysProcAttr = process
	if output, err := initdb.CombinedOutput(); err != nil {
		t.Fatalf("initdb: %v\n%s", err, output)
	}
	postgres := server.command("postgres", "-D", "data", "-k", server.Folder, "-h", "", "-F", "-c", "autovacuum=off")
	postgres.SysProcAttr = process
	if err := postgres.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = postgres.Process.Signal(syscall.SIGQUIT)
		_ = postgres.Wait()
	})
	for start := time.Now(); server.Psql("-c", "SELECT 1").Run() != nil; time.Sleep(50 * time.Millisecond) {
		if time.Since(start) > time.Minute {
			t.Fatal("PostgreSQL did not start")
		}
	}
	return server
}

// findPrograms returns the folder of the server's programs. Debian keeps it off the PATH.
func findPrograms(t testing.TB) string {
	t.Helper()
	if onPath, err := exec.LookPath("initdb"); err == nil {
		if initdb, err := filepath.EvalSymlinks(onPath); err == nil {
			return filepath.Dir(initdb)
		}
	}
	found, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb")
	if found == nil {
		Missing(t, "PostgreSQL")
	}
	return filepath.Dir(found[len(found)-1])
}

func (p *Postgres) command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(filepath.Join(p.programs, program), args...)
	cmd.Dir, cmd.Env = p.Folder, []string{"LC_ALL=C", "HOME=" + p.Folder}
	return cmd
}

// Psql returns a command that runs psql on the server, and prints bare values.
func (p *Postgres) Psql(args ...string) *exec.Cmd {
	return p.command("psql", append([]string{"-XAtq", "-h", p.Folder, "-U", "postgres"}, args...)...)
}

// Run runs statements that must succeed, and returns what they print.
func (p *Postgres) Run(t testing.TB, statements string) string {
	t.Helper()
	output, err := p.Psql("-c", statements).CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", statements, err, output)
	}
	return string(output)
}
