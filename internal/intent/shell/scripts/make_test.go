package scripts

import (
	"slices"
	"strings"
	"testing"

	"github.com/mcpwall/mcpwall/internal/intent/shell/budget"
)

// A recorder is a folder with one Makefile. It keeps the commands that it is given.
type recorder struct {
	makefile string
	commands []Command
}

func (r *recorder) Read(file string) string {
	if file == "/app/Makefile" {
		return r.makefile
	}
	return ""
}

func (r *recorder) Exists(string) bool             { return false }
func (r *recorder) Glob(pattern string) []string   { return []string{pattern} }
func (r *recorder) Variable(string) (string, bool) { return "", false }
func (r *recorder) Run(command Command)            { r.commands = append(r.commands, command) }
func (r *recorder) Output(Command) string          { return "\x00" }

var makefiles = map[string]string{
	"a: b c\n\tthree $@ $< $^\nb: c\n\ttwo\nc:\n\tone":                                       "one; two; three a b b c",
	"a::\n\tone\na::\n\ttwo":                                                                 "one; two",
	"X = $(Y)\nZ := $(Y)z\nY = y\na: ; $(X) $(Z) $$HOME":                                     "y \x00z $HOME",
	"X = $(X) x\na: ; echo $(X)":                                                             "echo \x00_ x",
	"ifdef A\nX=1\nelse ifneq '$(B)' ''\nX=2\nelse\nX=3\nendif\na: ; $X":                     "3",
	"a:\nifeq ($(shell uname),Linux)\n\tone\nelse\n\ttwo\nendif":                             "one; two",
	"a:\nifeq (a,b)\nifeq (a,a)\n\tone\nelse\n\ttwo\nendif\nendif\n\tend":                    "end",
	"all: a.o\na.o b.o: %.o: %.c\n\tcc $< $*":                                                "cc a.c a",
	"all: a\n%: %.x\n\tcopy $<":                                                              "copy a.x; copy all.x",
	"define t\n$1: ; make $1\nendef\n$(foreach n,a b,$(eval $(call t,$n)))":                  "make a",
	"a: ; $(if $(filter %.c,a.c b.h),$(subst a,b,aa),no) $(notdir a/b) $(or $(U),c)":         "bb b c",
	".RECIPEPREFIX = >\ninclude Makefile\n# a comment \\\nb: that goes on\na:\n> one # kept": "one # kept",
}

func TestMake(t *testing.T) {
	for makefile, want := range makefiles {
		shell := &recorder{makefile: makefile}
		Make(shell, new(budget.Budget), MakeOptions{Dir: "/app"})
		var got []string
		for _, command := range shell.commands {
			got = append(got, command.Text)
		}
		if !slices.Equal(got, strings.Split(want, "; ")) {
			t.Errorf("%s\n got %q\nwant %q", makefile, got, want)
		}
	}
}

// FuzzMake checks that any text is read or passes a bound, and that each command has a line of the file.
func FuzzMake(f *testing.F) {
	for makefile := range makefiles {
		f.Add(makefile, "a")
	}
	f.Fuzz(func(t *testing.T, makefile, words string) {
		defer func() {
			stop := recover()
			if _, isBound := stop.(budget.Exceeded); stop != nil && !isBound {
				panic(stop)
			}
		}()
		shell := &recorder{makefile: makefile}
		Make(shell, new(budget.Budget), MakeOptions{Dir: "/app", Words: strings.Fields(words)})
		for _, command := range shell.commands {
			if command.Line < 1 || command.Line > 1+strings.Count(makefile, "\n") {
				t.Errorf("%q is on line %d", command.Text, command.Line)
			}
		}
	})
}
