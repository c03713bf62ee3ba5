package folder_test

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/indoubt/indoubt/reports/folder"
)

func begin(t *testing.T, dir string, names ...string) *folder.Draft {
	t.Helper()
	draft, err := folder.Begin(dir, nil)
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range names {
		if _, err := draft.Add(name, func(io.Writer) error { return nil }); err != nil {
			t.Fatal(err)
		}
	}
	return draft
}

func wantEntries(t *testing.T, draft *folder.Draft, dir string, want int) {
	t.Helper()
	if err := draft.Close(); err != nil {
		t.Fatal(err)
	}
	if entries, _ := os.ReadDir(dir); len(entries) != want {
		t.Errorf("the folder has %v", entries)
	}
}

func TestAFullDiskLeavesNothing(t *testing.T) {
	dir := t.TempDir()
	draft := begin(t, dir, folder.JUnit, folder.Report)
	if _, err := draft.Add(folder.Signature, func(io.Writer) error { return syscall.ENOSPC }); !errors.Is(err, syscall.ENOSPC) {
		t.Errorf("the error is %v", err)
	}
	wantEntries(t, draft, dir, 0)
}

func TestAFailedMoveTakesBackTheOthers(t *testing.T) {
	dir := t.TempDir()
	draft := begin(t, dir, folder.Report, folder.JUnit, folder.Page)
	if err := os.MkdirAll(filepath.Join(dir, folder.Page, "in-the-way"), 0o777); err != nil {
		t.Fatal(err)
	}
	if draft.Publish() == nil {
		t.Error("the draft was published")
	}
	wantEntries(t, draft, dir, 1)
}

func TestALinkIsNeverOurs(t *testing.T) {
	dir, elsewhere := t.TempDir(), filepath.Join(t.TempDir(), "kept.md")
	if err := errors.Join(os.WriteFile(elsewhere, []byte(folder.Mark), 0o666), os.Symlink(elsewhere, filepath.Join(dir, folder.Summary))); err != nil {
		t.Fatal(err)
	}
	if _, err := folder.Begin(dir, nil); err == nil {
		t.Error("the link was taken for an earlier summary")
	}
}
