// Package sandbox starts a local server so that the kernel limits what it can read, write and reach.
//
// It promises no more than the system enforces. What a box asks for and this system cannot do is
// named, and stops the start unless every box has BestEffort. Each system has one file that provides
// launch and missing: Linux uses Landlock, seccomp and a network namespace, and macOS sandbox-exec.
package sandbox

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/mcpwall/mcpwall/internal/upstream"
)

// Options say what to start, and in which boxes.
type Options struct {
	Name    string // Servers of different names share no cache.
	Command []string
	Boxes   []Box // The server gets only what all of them allow. There is at least one.

	Home    string
	Project string // It is empty if there is no project.

	// Refused is told once about each host that was refused, and about each path outside the box of
	// which the server says that it was denied. It may be called from any goroutine.
	Refused func(Refusal)
	// Unenforced is told, as a sentence, each thing that BestEffort has let the server start without.
	Unenforced func(string)
	// Warn is told what else the user should know. It too may be called from any goroutine.
	Warn func(string)
}

// A process is one command with everything that it is allowed. Its paths hold no links.
type process struct {
	program string // an absolute path, which may be a link
	args    []string
	dir     string
	env     []string
	stderr  *os.File
	temp    string // its private temp folder

	files      files
	own        files // These are its runtime, its package and temp, which it has whatever its boxes say.
	network    network
	proxy      *proxy // It serves the process unless network is openNetwork.
	bestEffort bool
	unenforced func(string)
}

// Start runs a server in its boxes. ctx can end only the start, which may have to download a package.
func Start(ctx context.Context, o Options) (upstream.Conn, error) {
	if len(o.Boxes) == 0 {
		return nil, errors.New("no sandbox was given")
	}
	program, err := exec.LookPath(o.Command[0])
	if err == nil {
		program, err = filepath.Abs(program)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot start the server: %w", err)
	}
	temp, err := os.MkdirTemp("", "mcpwall-sandbox-")
	if err != nil {
		return nil, fmt.Errorf("making the sandbox's temp folder: %w", err)
	}
	conn, err := start(ctx, o, program, resolve(temp))
	if err != nil {
		return nil, errors.Join(err, os.RemoveAll(temp))
	}
	return conn, nil
}

func start(ctx context.Context, o Options, program, temp string) (*server, error) {
	all := boxes(o.Boxes)
	allowed, err := all.files(o.Project, o.Warn)
	if err != nil {
		return nil, err
	}
	cache := cacheFor(o)
	needed := newFinder(o.Home, o.Project, append([]string{cache, temp}, allowed.write...))
	needed.addCommand(program, o.Command[1:])

	refusals := &refusals{report: o.Refused, warn: o.Warn, home: resolve(o.Home), project: o.Project}
	p := process{
		program:    program,
		args:       o.Command,
		env:        privateEnvironment(os.Environ(), all.passesVariable, temp, cache),
		temp:       temp,
		own:        needed.files.plus(files{write: []string{temp}}),
		network:    all.network(),
		proxy:      newProxy(all.reaches, refusals),
		bestEffort: all.bestEffort(),
		unenforced: o.Unenforced,
	}
	if p.network != openNetwork { // Otherwise npx asks for updates, and retries that for over a minute.
		p.env = withVariables(p.env, "npm_config_prefer_offline=true")
	}
	if err := p.prepareCache(ctx, o, cache); err != nil {
		return nil, err
	}
	p.files = allowed.plus(p.own).plus(files{write: []string{resolve(cache)}})
	refusals.files, refusals.openNetwork = p.files, p.network == openNetwork

	// The server's errors pass through us, since they are the only sign of a path that it lacks.
	errorOutput, theirs, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer theirs.Close()
	p.stderr = theirs
	conn, err := launch(p)
	if err != nil {
		return nil, errors.Join(err, errorOutput.Close())
	}
	s := &server{Conn: conn, proxy: p.proxy, refusals: refusals, temp: temp, relayed: make(chan struct{})}
	go s.relay(errorOutput)
	return s, nil
}

// Missing returns what these boxes ask for and this system cannot enforce, each as a sentence.
func Missing(list []Box) []string { return missing(boxes(list).network()) }

// accept returns an error if something cannot be enforced, or only reports it for best effort.
func (p process) accept(missing []string) error {
	if len(missing) > 0 && !p.bestEffort {
		return fmt.Errorf("the sandbox cannot be enforced here, so the server was not started. %s "+
			"To start it with the part that can be enforced, add `best_effort: true` to its sandbox",
			strings.Join(missing, " "))
	}
	for _, sentence := range missing {
		p.unenforced(sentence)
	}
	return nil
}

// relayGrace is how long the last errors of a server that has ended are awaited.
const relayGrace = 100 * time.Millisecond

// firstSignalStatus is where the exit statuses of a server that was stopped by a signal begin.
const firstSignalStatus = 128

// A server is a running process, and what must be cleared away after it.
type server struct {
	upstream.Conn
	proxy    *proxy
	refusals *refusals
	temp     string
	relayed  chan struct{}
	stop     sync.Once
}

func (s *server) Read(p []byte) (int, error) {
	n, err := s.Conn.Read(p)
	s.refusals.inReply(p[:n])
	return n, err
}

func (s *server) relay(errorOutput io.ReadCloser) {
	defer close(s.relayed)
	defer errorOutput.Close()
	lines := bufio.NewReader(io.TeeReader(errorOutput, ownErrors{}))
	for {
		line, err := lines.ReadSlice('\n')
		s.refusals.inErrors(line)
		if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			return
		}
	}
}

// ownErrors writes to our standard error and never fails, since a client may have closed that.
type ownErrors struct{}

func (ownErrors) Write(p []byte) (int, error) {
	_, _ = os.Stderr.Write(p)
	return len(p), nil
}

func (s *server) Stop() int {
	status := s.Conn.Stop()
	s.stop.Do(func() {
		s.proxy.close()
		select {
		case <-s.relayed:
		case <-time.After(relayGrace):
		}
		if 0 < status && status < firstSignalStatus {
			s.refusals.failed()
		}
		_ = os.RemoveAll(s.temp) // What stays is in the system's temp folder, and private.
	})
	return status
}

// command returns the process as it is started through another program.
func (p process) command(program string, args ...string) *exec.Cmd {
	return &exec.Cmd{Path: program, Args: args, Dir: p.dir, Env: slices.Clone(p.env), Stderr: p.stderr}
}
