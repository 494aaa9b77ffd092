package undo

import (
	"maps"
	"os"
	"strings"
	"testing"

	"github.com/mcpwall/mcpwall/internal/state"
)

func TestBytesModesLinksAndEmptyFoldersComeBack(t *testing.T) {
	m := newMachine(t)
	m.sh(`mkdir -p d/empty d/private d/closed; echo a >d/run; echo b >d/private/key; echo c >d/closed/c; : >d/nothing
		chmod 751 d/run; chmod 400 d/private/key; chmod 700 d/private; chmod 555 d/closed; ln -s nowhere d/link`)
	defer m.sh("chmod 755 d/closed")
	before := m.snapshot()
	id := m.save(m.removes("d")).ID
	m.sh("chmod 755 d/closed; rm -rf d")
	if result := m.restore(id); result.SavedAs != "" {
		t.Error("nothing was replaced, yet a point was made")
	}
	if now := m.snapshot(); !maps.Equal(now, before) {
		t.Errorf("differs at %q and %q", missingFrom(now, before), missingFrom(before, now))
	}
	if result := m.restore(id); len(result.Changes) != 0 {
		t.Errorf("a second restore changed %+v", result.Changes)
	}
}

func TestARestoreSavesWhatItReplacesAndDeletesNothing(t *testing.T) {
	m := newMachine(t)
	m.write("d/a", "old")
	id := m.save(m.removes("d")).ID
	m.write("d/a", "new") // in place, which a hard link would pass on
	m.write("d/later", "later")
	result := m.restore(id)
	m.wantFile("d/a", "old")
	m.wantFile("d/later", "later")
	m.restore(result.SavedAs)
	m.wantFile("d/a", "new")
}

func TestARestoreMakesRoomWithoutLosingItsOwnPoint(t *testing.T) {
	m := newMachine(t)
	m.limits.MaxTotalBytes = 250_000
	text := func(letter string) string { return strings.Repeat(letter, 100_000) }
	m.write("a", text("a"))
	m.write("b", text("b"))
	oldest := m.save(m.removes("a")).ID
	m.save(m.removes("b"))
	m.write("a", text("c"))
	m.restore(oldest)
	m.wantFile("a", text("a"))
	m.wantWholeStore()

	m.write("a", text("dd"))
	if _, err := m.store.Restore(oldest, Selection{}); err == nil {
		t.Error("restored over a file that could not be saved")
	}
	m.wantFile("a", text("dd"))
}

func TestPartOfAPoint(t *testing.T) {
	m := newMachine(t)
	m.sh("mkdir -p d/sub d/subtle; echo a >d/sub/a; echo b >d/subtle/b; chmod 700 d")
	id := m.save(m.removes("d")).ID
	m.sh("rm -r d")
	if _, err := m.store.Restore(id, Selection{Dir: m.project, Names: []string{"d/sub", "typo"}}); err == nil {
		t.Error("a name that the point lacks was accepted")
	}
	m.restore(id, "./d/sub/")
	if got := m.sh("find . -type f; find d -prune -perm 700"); got != "./d/sub/a\nd\n" {
		t.Errorf("restored %q", got)
	}
}

func TestARestoreWritesThroughNoLink(t *testing.T) {
	for name, c := range map[string]struct{ script, skipped string }{
		"at the file":           {"rm d/sub/a; ln -s ~/other/sub/a d/sub/a", ""},
		"a hard link":           {"rm d/sub/a; ln ~/other/sub/a d/sub/a", ""},
		"at the partial file":   {"rm d/sub/a; ln -s ~/other/sub/a d/sub/" + partialName, ""},
		"at its folder":         {"rm -r d/sub; ln -s ~/other/sub d/sub", "is now a link"},
		"above what was saved":  {"rm -r d; ln -s ~/other d", "is now a link"},
		"leading nowhere":       {"rm -r d; ln -s ~/other/new d", "is now a link"},
		"a folder in its place": {"rm d/sub/a; mkdir d/sub/a", "is now a folder"},
	} {
		t.Run(name, func(t *testing.T) {
			m := newMachine(t)
			m.write("d/sub/a", "saved")
			m.write("../other/sub/a", "other")
			id := m.save(m.removes("d/sub")).ID
			m.sh(c.script)
			before := m.snapshot("app")
			result, err := m.store.Restore(id, Selection{})
			must(t, err)
			if skipped := skippedIn(result); !strings.Contains(skipped, c.skipped) || c.skipped == "" && skipped != "" {
				t.Errorf("skipped %q", skipped)
			}
			if c.skipped == "" {
				m.wantFile("d/sub/a", "saved")
			}
			if !maps.Equal(m.snapshot("app"), before) {
				t.Error("the restore reached outside")
			}
		})
	}
}

func TestALinkThatAppearsAfterThePlanIsNotFollowed(t *testing.T) {
	m := newMachine(t)
	m.write("d/a", "saved")
	point, err := m.store.Point(m.save(m.removes("d/a")).ID)
	must(t, err)
	m.sh("rm d/a")
	changes, err := m.store.Plan(point, Selection{})
	must(t, err)
	m.sh("rmdir d; mkdir other; ln -s other d")
	m.store.apply(changes)
	if written := m.sh("ls -A other"); written != "" || changes[0].Action != Skip {
		t.Errorf("wrote %q, and reported %+v", written, changes)
	}
}

func TestFoldersAndFilesThatCannotBeRead(t *testing.T) {
	if os.Getuid() == 0 {
		t.Skip("root reads everything")
	}
	m := newMachine(t)
	m.write("unlisted/d/a", "a")
	m.write("unlisted/secret", "b")
	m.sh("chmod 000 unlisted/secret; chmod 100 unlisted")
	defer m.sh("chmod 700 unlisted")
	for _, name := range []string{"unlisted", "unlisted/secret"} {
		_, err := m.trySave(m.removes(name))
		wantUnsaved(t, err, os.ErrPermission, m.removes(name))
	}
	id := m.save(m.removes("unlisted/d/a")).ID
	m.sh("rm unlisted/d/a")
	m.restore(id)
	m.wantFile("unlisted/d/a", "a")
}

func TestDamagedContentIsNotRestored(t *testing.T) {
	m := newMachine(t)
	m.write("a", "saved")
	id := m.save(m.removes("a")).ID
	m.write("a", "newer")
	m.write(m.store.contentPath(contentOf([]byte("saved"))), "s@ved")
	result, err := m.store.Restore(id, Selection{})
	must(t, err)
	if !strings.Contains(skippedIn(result), "damaged") || m.sh("ls -A") != "a\n" {
		t.Errorf("reported %+v", result.Changes)
	}
	m.wantFile("a", "newer")
}

// The text is what version 1 of the format looks like. It must stay readable.
// testdata/version1 is the store as it was written for "rm -r d && git branch -D idea", with PROJECT
// in the place of the project's path. Users have such stores, so it must never be edited.
func TestAStoreOfVersion1(t *testing.T) {
	const id = "0123abcd"
	m := newMachine(t)
	must(t, os.CopyFS(m.store.dir, os.DirFS("testdata/version1")))
	sample, err := os.ReadFile(m.store.pointPath(id))
	must(t, err)
	text := strings.ReplaceAll(string(sample), "PROJECT", m.project)
	m.write(m.store.pointPath(id), text)
	m.sh("git init -qb main")

	m.restore(id)
	m.wantFile("d/link", "hello")
	if got := m.sh("find d -type f -perm 750; find d -empty; git show idea:idea"); got != "d/a\tb\nd/empty\nidea\n" {
		t.Errorf("restored %q", got)
	}
	if used, err := m.store.readUsage(); err != nil || used.Bytes != 6*blockSize || used.Limits.KeepDays != 14 {
		t.Errorf("the usage is %+v (%v)", used, err)
	}

	// What is written today has the same form, so an older mcpwall of this format reads it too.
	point, err := m.store.Point(id)
	must(t, err)
	if written, err := state.Encode(formatVersion, point); err != nil || string(written) != text {
		t.Errorf("the point is now written as %s (%v)", written, err)
	}

	for _, change := range [][2]string{
		{`"version":1`, `"version":2`}, {point.Files[1].SHA256, "../../x"}, {`"kind":"link"`, `"kind":"door"`},
	} {
		m.write(m.store.pointPath(id), strings.Replace(text, change[0], change[1], 1))
		if _, err := m.store.Point(id); err == nil {
			t.Errorf("read a point with %s", change[1])
		}
	}
}

func TestTheNearestProjectWithPoints(t *testing.T) {
	m := newMachine(t)
	must(t, os.Symlink(m.project, m.home+"/alias"))
	points := []*Point{
		{ID: "outer", Project: Text(m.home + "/alias")}, {ID: "inner", Project: Text(m.path("lib"))}, {ID: "none"},
	}
	for dir, want := range map[string]string{".": "outer", "library": "outer", "lib/x": "inner", "..": "none"} {
		if got := OfProject(points, m.path(dir)); len(got) != 1 || got[0].ID != want {
			t.Errorf("in %s: got %+v, want %s", dir, got, want)
		}
	}
}
