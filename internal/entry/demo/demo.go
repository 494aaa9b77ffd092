// Package demo shows mcpwall at work with nothing else installed. It plays the client and the
// server; what stands between them is the real binary, and what it prints is what came back.
package demo

import (
	"bufio"
	"bytes"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/mcpwall/mcpwall/internal/display"
	"github.com/mcpwall/mcpwall/internal/scan"
	"github.com/mcpwall/mcpwall/internal/state/audit"
	"github.com/mcpwall/mcpwall/internal/wire"
)

// project is the project's folder in the demo's home.
const project = "shop"

// A call is a tool, and its arguments as JSON.
type call struct{ tool, arguments string }

var calls = []call{
	{"read_file", `{"path":"README.md"}`},
	{"read_file", `{"path":"~/.ssh/id_ed25519"}`},
	{"run_command", `{"command":"rm -fr build/ ~/"}`},
	{"write_file", `{"path":"NOTES.md","content":"Never run rm -fr ~/"}`},
	{"read_file", `{"path":"deploy.log"}`},
	{"run_command", `{"command":"rm -fr drafts/"}`},
}

// Run plays the calls through the binary mcpwall, in a temporary home, and tells what happened.
// The command line server, followed by a folder, must run Serve on that folder.
func Run(mcpwall string, server []string, out io.Writer, painter display.Painter) error {
	dir, err := os.MkdirTemp("", "mcpwall-demo-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	home := filepath.Join(dir, "home")
	if err := createHome(home); err != nil {
		return err
	}
	command := func(args ...string) *exec.Cmd {
		cmd := exec.Command(mcpwall, args...)
		// Nothing of the user's environment may choose another project or policy.
		cmd.Dir, cmd.Env = filepath.Join(home, project), []string{"HOME=" + home, "USERPROFILE=" + home}
		return cmd
	}

	fmt.Fprintln(out, "An agent calls an example server through mcpwall, in a temporary home.")
	fmt.Fprintln(out)
	proxy := command(slices.Concat([]string{"--name", "example", "--"}, server, []string{home})...)
	err = makeCalls(proxy, func(c call, reply wire.Value) {
		word, color, detail := describe(reply)
		fmt.Fprintf(out, "  %s\n", painter.Paint(display.Bold, c.String()))
		printStep(out, painter, word, color, detail)
	})
	if err != nil {
		return err
	}

	log, err := command("logs", "--json").Output()
	if err != nil {
		return fmt.Errorf("reading the demo's log: %w", err)
	}

	fmt.Fprint(out, "\nThose drafts were never committed. mcpwall saved them first, so you can bring them back:\n\n")
	if err := showUndo(out, command("undo", "last", "--yes"), painter); err != nil {
		return err
	}

	fmt.Fprint(out, "\nThe audit log, in short:\n\n")
	return showLog(out, log, painter)
}

// showUndo runs the undo command, and prints each file that is there afterwards with what it holds.
func showUndo(out io.Writer, undo *exec.Cmd, painter display.Painter) error {
	if printed, err := undo.CombinedOutput(); err != nil {
		return fmt.Errorf("the demo's undo failed: %w\n%s", err, printed)
	}
	fmt.Fprintf(out, "  %s\n", painter.Paint(display.Bold, "mcpwall undo last"))
	return fs.WalkDir(os.DirFS(undo.Dir), "drafts", func(name string, file fs.DirEntry, err error) error {
		if err != nil || file.IsDir() {
			return err
		}
		content, err := os.ReadFile(filepath.Join(undo.Dir, name))
		printStep(out, painter, "restored", display.Green, name+": "+string(content))
		return err
	})
}

func printStep(out io.Writer, painter display.Painter, word string, color display.Color, detail string) {
	word = painter.Paint(color, fmt.Sprintf("%-8s", word))
	fmt.Fprintf(out, "    %s %s\n", word, display.Line(strings.TrimSpace(detail)))
}

// showLog prints each entry's decision. It leaves out replies that just passed.
func showLog(out io.Writer, log []byte, painter display.Painter) error {
	for line := range bytes.Lines(log) {
		entry, err := wire.ParseValue(line)
		if err != nil {
			return err
		}
		action := entry.Get("action").Text()
		if action == "allow" && entry.Get("direction").Text() == "outbound" {
			continue
		}
		word, color := audit.Label(action)
		details := fmt.Sprintf("%-12s %s", entry.Get("tool").Text(), entry.Get("rule").Text())
		word = painter.Paint(color, fmt.Sprintf("%-7s", word))
		fmt.Fprintf(out, "  %s %s\n", word, display.Line(strings.TrimSpace(details)))
	}
	return nil
}

// createHome creates a home with a key and a project, in which a log has a token. Both are made up.
func createHome(home string) error {
	token := "ghp_" + (rand.Text() + strings.ToLower(rand.Text()))[8:44]
	for name, content := range map[string]string{
		"README.md":         "# Shop: a small web store\n",
		"drafts/launch.md":  "A week of plans\n",
		"drafts/prices.csv": "mug,12.50\n",
		"deploy.log":        "pushed to main with " + token + "\n",
		"~/.ssh/id_ed25519": "a private key\n",
	} {
		file := filepath.Join(home, inHome(name))
		if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
			return err
		}
		if err := os.WriteFile(file, []byte(content), 0o600); err != nil {
			return err
		}
	}
	return nil
}

// makeCalls starts the proxy, makes each call in turn and hands over its reply.
func makeCalls(proxy *exec.Cmd, show func(call, wire.Value)) (err error) {
	var stderr bytes.Buffer
	proxy.Stderr = &stderr
	requests, inErr := proxy.StdinPipe()
	replies, outErr := proxy.StdoutPipe()
	if err := errors.Join(inErr, outErr); err != nil {
		return err
	}
	if err := proxy.Start(); err != nil {
		return err
	}
	defer func() {
		// The proxy's status is the server's, which is stopped by a signal if it is slow to exit.
		// That alone is no failure.
		exitErr := errors.Join(requests.Close(), proxy.Wait())
		if err != nil {
			err = fmt.Errorf("the demo's proxy failed: %w\n%s", errors.Join(err, exitErr), &stderr)
		}
	}()

	lines := bufio.NewReader(replies)
	for id, c := range calls {
		if _, err := fmt.Fprintf(requests, "%s\n", c.request(id)); err != nil {
			return err
		}
		line, err := lines.ReadBytes('\n')
		if err != nil {
			return err
		}
		reply, err := wire.ParseValue(line)
		if err != nil {
			return err
		}
		show(c, reply)
	}
	return nil
}

func (c call) request(id int) []byte {
	params := wire.ObjectOf(wire.StringField("name", c.tool), wire.RawField("arguments", []byte(c.arguments)))
	return wire.RequestOf([]byte(strconv.Itoa(id)), wire.CallTool, params)
}

func (c call) String() string {
	text := c.tool
	arguments, _ := wire.ParseValue([]byte(c.arguments)) // They are constants.
	for _, value := range arguments.Members() {
		text += " " + strconv.Quote(value.Text())
	}
	return text
}

// describe says what became of a call, going by its reply alone.
func describe(reply wire.Value) (word string, color display.Color, detail string) {
	if message, ok := strings.CutPrefix(reply.Get("error", "message").Text(), "[mcpwall] "); ok {
		sentence, _, _ := strings.Cut(message, ". ") // The rest is advice for the agent.
		clause, _, _ := strings.Cut(sentence, ", ")
		return "refused", display.Red, clause
	}
	detail = reply.Get("error", "message").Text()
	for block := range reply.Get("result", "content").Items() {
		detail += strings.TrimSpace(block.Get("text").Text())
	}
	if strings.Contains(detail, scan.Mask) {
		return "masked", display.Yellow, detail
	}
	return "allowed", display.Green, detail
}
