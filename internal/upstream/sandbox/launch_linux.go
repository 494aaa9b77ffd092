package sandbox

import (
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/mcpwall/mcpwall/internal/upstream"
	"github.com/mcpwall/mcpwall/internal/upstream/child"
	"github.com/mcpwall/mcpwall/internal/upstream/sandbox/helper"
)

// A kernel is what this Linux offers.
type kernel struct {
	Landlock int // the version of Landlock's interface, or 0
	Seccomp  bool
}

// thisKernel and namespaceFlags are variables so that tests can stand in for other kernels.
var (
	thisKernel = func() kernel { return kernel{Landlock: landlockVersion(), Seccomp: helper.HasSeccomp()} }

	namespaceFlags uintptr = unix.CLONE_NEWUSER | unix.CLONE_NEWNET
)

func (k kernel) missing() []string {
	var sentences []string
	switch {
	case k.Landlock == 0:
		sentences = append(sentences, "Files cannot be limited, because this kernel has no Landlock or does not "+
			"allow it (it needs Linux 5.13, and landlock in the boot option lsm).")
	case k.Landlock < landlockTruncate:
		sentences = append(sentences, fmt.Sprintf("The server could empty files outside its box, because this kernel "+
			"has Landlock %d, and stopping that takes Landlock %d (Linux 6.2).", k.Landlock, landlockTruncate))
	}
	if !k.Seccomp {
		sentences = append(sentences, "Sockets cannot be limited, because this kernel has no seccomp filters "+
			"or the processor is neither amd64 nor arm64.")
	}
	return sentences
}

// A noNamespace error says why a network namespace could not be made.
type noNamespace struct{ error }

func (e noNamespace) sentence() string {
	return fmt.Sprintf("The network cannot be limited to a list of hosts, because this system refuses a user and "+
		"network namespace (%v; see the sysctl settings kernel.apparmor_restrict_unprivileged_userns and "+
		"user.max_user_namespaces).", e.error)
}

func missing(n network) []string {
	sentences := thisKernel().missing()
	if n != listedHosts {
		return sentences
	}
	probe := process{proxy: newProxy(nil, nil)} // Only trying tells.
	defer probe.proxy.close()
	conn, err := startHelper(probe, helper.Plan{Namespace: true}, nil)
	if err != nil {
		return append(sentences, noNamespace{err}.sentence())
	}
	conn.Stop()
	return sentences
}

// launch starts a process through the helper. Even a box without hosts gets a namespace if it can,
// because the proxy there can say which host the server wanted. Otherwise it gets no sockets.
func launch(p process) (upstream.Conn, error) {
	k := thisKernel()
	if err := p.accept(k.missing()); err != nil {
		return nil, err
	}
	var ruleset *os.File
	if k.Landlock > 0 {
		var err error
		ruleset, err = newRuleset(k.Landlock, p.files)
		if err != nil {
			return nil, fmt.Errorf("cannot set up the sandbox: %w", err)
		}
		defer ruleset.Close()
	}

	plan := helper.Plan{
		Program: p.program, Namespace: p.network != openNetwork, Landlock: k.Landlock > 0, Seccomp: k.Seccomp,
		IPSockets:   true,
		UnixSockets: k.Landlock >= landlockUnixSockets, // Landlock then tells a socket in the box from one outside.
	}
	conn, err := startHelper(p, plan, ruleset)
	refused, ok := errors.AsType[noNamespace](err)
	if !ok {
		return conn, err
	}
	if p.network == listedHosts {
		if err := p.accept([]string{refused.sentence()}); err != nil {
			return nil, err
		}
	}
	plan.Namespace, plan.IPSockets = false, p.network == listedHosts
	return startHelper(p, plan, ruleset)
}

// startHelper returns once the helper has become the server, or has failed.
func startHelper(p process, plan helper.Plan, ruleset *os.File) (upstream.Conn, error) {
	pair, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_SEQPACKET|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	defer unix.Close(pair[0])
	theirs := os.NewFile(uintptr(pair[1]), "helper")
	cmd := helperCommand(p, plan)
	cmd.ExtraFiles = []*os.File{theirs, ruleset}
	conn, err := child.StartCommand(cmd)
	_ = theirs.Close() // From now on, the pair ends when the helper closes its side.
	if errno, ok := errors.AsType[syscall.Errno](err); ok && plan.Namespace {
		return nil, noNamespace{errno}
	}
	if err != nil {
		return nil, err
	}
	if err := awaitHelper(pair[0], plan, p.proxy); err != nil {
		conn.Stop()
		return nil, err
	}
	return conn, nil
}

func helperCommand(p process, plan helper.Plan) *exec.Cmd {
	encoded, _ := json.Marshal(plan) // A string and some booleans cannot fail to encode.
	cmd := p.command("/proc/self/exe", slices.Concat([]string{helper.Name, string(encoded)}, p.args)...)
	if plan.Namespace {
		cmd.Env = proxyEnvironment(cmd.Env, helper.ProxyPort)
		cmd.SysProcAttr = &syscall.SysProcAttr{
			Cloneflags:  namespaceFlags,
			UidMappings: []syscall.SysProcIDMap{{ContainerID: os.Geteuid(), HostID: os.Geteuid(), Size: 1}},
			GidMappings: []syscall.SysProcIDMap{{ContainerID: os.Getegid(), HostID: os.Getegid(), Size: 1}},
			AmbientCaps: []uintptr{unix.CAP_NET_ADMIN},
		}
	}
	return cmd
}

// awaitHelper reads the helper's messages to their end. A message is the proxy's listener or an error.
func awaitHelper(socket int, plan helper.Plan, proxy *proxy) error {
	text, control := make([]byte, 4096), make([]byte, unix.CmsgSpace(4))
	awaitsListener := plan.Namespace
	for {
		n, controlLength, _, _, err := unix.Recvmsg(socket, text, control, unix.MSG_CMSG_CLOEXEC)
		switch {
		case errors.Is(err, unix.EINTR):
		case err != nil:
			return err
		case controlLength > 0:
			listener, err := receiveListener(control[:controlLength])
			if err != nil {
				return err
			}
			proxy.serve(listener)
			awaitsListener = false
		case awaitsListener:
			return noNamespace{errors.New(strings.TrimSpace("setting it up failed " + string(text[:n])))}
		case n > 0:
			return errors.New("cannot start the server in its sandbox " + string(text[:n]))
		default:
			return nil
		}
	}
}

func receiveListener(control []byte) (net.Listener, error) {
	header, data, _, err := unix.ParseOneSocketControlMessage(control)
	if err != nil {
		return nil, err
	}
	descriptors, err := unix.ParseUnixRights(&unix.SocketControlMessage{Header: header, Data: data})
	if err != nil {
		return nil, err
	}
	file := os.NewFile(uintptr(descriptors[0]), "proxy")
	defer file.Close()
	return net.FileListener(file)
}
