package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/mcpwall/mcpwall/internal/app"
	"github.com/mcpwall/mcpwall/internal/display"
	"github.com/mcpwall/mcpwall/internal/state/audit"
	"github.com/mcpwall/mcpwall/internal/state/undo"
)

// How much of a long list is printed unless the user asks for all of it.
const (
	shownPoints  = 20
	shownNames   = 3
	shownChanges = 40
)

type undoCommand struct {
	json, all, dryRun, yes bool

	app   *app.App
	dir   string // the working directory
	store *undo.Store
}

func newUndoCommand() *cobra.Command {
	var u undoCommand
	cmd := &cobra.Command{
		Use:   "undo [ID|last [PATH…]]",
		Short: "Bring back what an allowed call destroyed",
		Long: `Before a call deletes or overwrites files, or has git discard work, mcpwall saves what would be
lost as a point. Undo lists this project's points, or restores one. It first saves what it
replaces, as a new point, and deletes nothing.`,
		Example: `  mcpwall undo                       list the points
  mcpwall undo last --dry-run        see what restoring the newest would change
  mcpwall undo last                  restore it
  mcpwall undo 3f9c01ab src/app.go   restore one file, folder or branch`,
		RunE: func(_ *cobra.Command, args []string) error { return u.run(args) },
	}
	cmd.Flags().BoolVar(&u.json, "json", false, "list the points as JSON, one a line")
	cmd.Flags().BoolVar(&u.all, "all", false, "list every point, of every project")
	cmd.Flags().BoolVar(&u.dryRun, "dry-run", false, "show what would be restored, and change nothing")
	cmd.Flags().BoolVarP(&u.yes, "yes", "y", false, "restore without asking")
	return cmd
}

func (u *undoCommand) run(args []string) (err error) {
	u.app, err = app.New(app.Options{})
	if err != nil {
		return err
	}
	u.dir, u.store = u.app.Sources.Cwd, undo.Open(u.app.Home)
	switch {
	case len(args) == 0 && (u.yes || u.dryRun):
		return errors.New("name the point to restore, as in: mcpwall undo last")
	case len(args) == 0:
		return u.list()
	case u.json || u.all:
		return errors.New("--json and --all are for the list of points, and take no ID")
	}
	point, err := u.choose(args[0])
	if err != nil {
		return err
	}
	return u.restore(point, undo.Selection{Dir: u.dir, Names: args[1:]})
}

func (u *undoCommand) choose(id string) (*undo.Point, error) {
	if id != "last" {
		return u.store.Point(id)
	}
	points, err := u.store.Points()
	if err != nil { // The one that cannot be read may be the last.
		return nil, fmt.Errorf("%w\nName the point by its id; `mcpwall undo` lists those that can be read", err)
	}
	points = undo.OfProject(points, u.dir)
	if len(points) == 0 {
		return nil, errors.New("nothing has been saved in this project; `mcpwall undo --all` lists every point")
	}
	return points[len(points)-1], nil
}

func (u *undoCommand) list() error {
	points, unreadable := u.store.Points()
	total := len(points)
	if !u.all {
		points = undo.OfProject(points, u.dir)
	}
	switch {
	case u.json:
		return errors.Join(printPointsAsJSON(points), unreadable)
	case total == 0 && unreadable == nil:
		fmt.Println("Nothing has been saved yet. A point is made when an allowed call is about to destroy something.")
	case len(points) == 0 && unreadable == nil:
		fmt.Println("Nothing has been saved in this project. `mcpwall undo --all` lists every point.")
	case len(points) > 0:
		if older := len(points) - shownPoints; older > 0 && !u.all {
			fmt.Printf("%s not shown; --all lists them.\n\n", count(older, "older point"))
			points = points[older:]
		}
		for _, point := range points {
			u.printPoint(point)
		}
		fmt.Println("\nRestore one with `mcpwall undo ID`, or the newest with `mcpwall undo last`.")
	}
	return unreadable
}

func printPointsAsJSON(points []*undo.Point) error {
	for _, p := range points {
		files, _ := filesOfPoint(p)
		line, err := json.Marshal(struct {
			ID      string    `json:"id"`
			Time    time.Time `json:"ts"`
			Tool    string    `json:"tool"`
			Summary string    `json:"summary"`
			Files   int       `json:"files"`
			Project string    `json:"project,omitempty"`
		}{p.ID, p.Time, p.Tool, p.Summary, len(files), string(p.Project)})
		if err != nil {
			return err
		}
		fmt.Printf("%s\n", display.JSON(line))
	}
	return nil
}

// filesOfPoint returns the paths of a point's files and links, and their total size.
func filesOfPoint(p *undo.Point) (paths []string, size int64) {
	for _, f := range p.Files {
		if f.Kind != undo.Folder {
			paths, size = append(paths, string(f.Path)), size+f.Size
		}
	}
	return paths, size
}

func (u *undoCommand) printPoint(p *undo.Point) {
	when := p.Time.Local().Format("Jan _2 15:04")
	fmt.Printf("%s  %s  %s\n", paint(display.Bold, p.ID), when, display.Line(display.Clip(p.Summary, 100)))

	files, size := filesOfPoint(p)
	var parts, names []string
	for _, path := range files[:min(len(files), shownNames)] {
		names = append(names, u.shortPath(path))
	}
	if len(files) > shownNames {
		names = append(names, "…")
	}
	if len(files) > 0 {
		parts = append(parts, count(len(files), "file")+", "+undo.Size(size)+": "+strings.Join(names, ", "))
	}
	for _, repository := range p.Repositories {
		for _, ref := range repository.Refs {
			parts = append(parts, u.describe(string(ref.Kind), string(ref.Name)))
		}
	}
	if u.all && p.Project != "" {
		parts = append(parts, "in "+string(p.Project))
	}
	fmt.Printf("          %s\n", paint(display.Dim, display.Line(display.Clip(strings.Join(parts, "; "), 200))))
}

// describe names a thing of a point as the user knows it.
func (u *undoCommand) describe(kind, name string) string {
	switch kind {
	case "branch":
		return "branch " + name
	case "stash":
		return `stash "` + name + `"`
	case "staged":
		return "the staged version of " + u.shortPath(name)
	case "folder":
		return u.shortPath(name) + string(filepath.Separator)
	}
	return u.shortPath(name)
}

// shortPath returns a path from the working directory, or else from the home folder.
func (u *undoCommand) shortPath(path string) string {
	if short, err := filepath.Rel(undo.RealPath(u.dir), path); err == nil && filepath.IsLocal(short) {
		return short
	}
	if short, err := filepath.Rel(undo.RealPath(u.app.Home), path); err == nil && filepath.IsLocal(short) {
		return filepath.Join("~", short)
	}
	return path
}

func (u *undoCommand) restore(point *undo.Point, selection undo.Selection) error {
	changes, err := u.store.Plan(point, selection)
	if err != nil {
		return err
	}
	u.printPoint(point)
	fmt.Println()
	if len(changes) == 0 {
		fmt.Println("There is nothing to restore: it is all as it was.")
		return nil
	}
	u.printChanges(changes)
	if u.dryRun {
		return nil
	}
	if !slices.ContainsFunc(changes, func(c undo.Change) bool { return c.Action != undo.Skip }) {
		fmt.Println("\nNothing could be restored.")
		return exitRefused
	}
	if !u.yes {
		fmt.Println()
		if agreed, err := confirm("Restore?"); err != nil || !agreed {
			return err
		}
	}

	result, err := u.store.Restore(point.ID, selection)
	if err != nil {
		return err
	}
	failed := slices.DeleteFunc(slices.Clone(result.Changes), func(c undo.Change) bool { return c.Action != undo.Skip })
	made := count(len(result.Changes)-len(failed), "change")
	entry := audit.Entry{
		Method: "undo", Message: "Restored point " + point.ID + ": " + made,
		Project: string(point.Project), Undo: result.SavedAs,
	}
	if err := u.app.LogUserCommand(entry); err != nil {
		warn("the restore was not logged: " + err.Error())
	}
	fmt.Printf("\nMade %s.\n", made)
	if result.SavedAs != "" {
		fmt.Printf("What was replaced is saved: `mcpwall undo %s` brings it back.\n", result.SavedAs)
	}
	if len(failed) > 0 {
		fmt.Println("These were not restored:")
		u.printChanges(failed)
		return exitRefused
	}
	return nil
}

var actionColors = map[undo.Action]display.Color{
	undo.Create: display.Green, undo.Replace: display.Yellow, undo.Skip: display.Red,
}

// printChanges shortens a long list by leaving out new files, which overwrite nothing.
func (u *undoCommand) printChanges(changes []undo.Change) {
	leftOut := 0
	for i, change := range changes {
		if i >= shownChanges && change.Action == undo.Create && change.Detail == "" && !u.dryRun {
			leftOut++
			continue
		}
		text := u.describe(change.Kind, change.Name)
		if change.Detail != "" {
			text += " (" + change.Detail + ")"
		}
		action := paint(actionColors[change.Action], fmt.Sprintf("%-7s", change.Action))
		fmt.Printf("  %s  %s\n", action, display.Line(text))
	}
	if leftOut > 0 {
		fmt.Printf("  and %d more to create; --dry-run lists them all\n", leftOut)
	}
}
