// Package folder keeps a report's folder: it replaces indoubt's own files as a set, and touches
// no others.
package folder

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"
)

// The files of a report, and the folder of explore's findings.
const (
	Report    = "report.json"
	History   = "history.jsonl"
	JUnit     = "junit.xml"
	Summary   = "summary.md"
	Page      = "report.html"
	Signature = "indoubt.intoto.jsonl"
	Findings  = "findings"
)

// Mark, near the top of an HTML, XML or Markdown file, says that indoubt wrote it.
const Mark = "<!-- generator: indoubt -->"

var marks = regexp.MustCompile(Mark + `|"generator": ?"indoubt"|^\{"payloadType":"application/vnd\.in-toto\+json"`)

// MaxBytes is the size beyond which a file of a report is not read. Each is far above what a run writes.
func MaxBytes(name string) int64 {
	switch {
	case name == History:
		return 16 << 30
	case path.Dir(name) == Findings:
		return 16 << 20
	}
	return 1 << 30
}

// Finding returns the path, within a report, of a finding's file.
func Finding(name string) string { return path.Join(Findings, name) }

// Stamp puts a line above a finding by which a later run knows it as unedited, and so its own to remove.
func Stamp(name string, yaml []byte) []byte {
	sum := sha256.Sum256(append([]byte(name+"\n"), yaml...))
	return fmt.Appendf(nil, "# Found by indoubt explore (%x). Copy it to keep it: a later run clears this folder.\n%s", sum[:6], yaml)
}

// Unstamp returns a finding without its stamp, and whether the stamp fits it.
func Unstamp(name string, data []byte) ([]byte, bool) {
	_, yaml, _ := bytes.Cut(data, []byte("\n"))
	return yaml, bytes.Equal(data, Stamp(name, yaml))
}

// clearReport removes an earlier report, report.json first, and sets aside what was edited. It fails
// if somebody else's file has the name of one of ours, but only after every stale verdict is gone.
func clearReport(dir string) error {
	var failures []error
	written := readEarlier(dir)
	for _, name := range []string{Report, Signature, JUnit, Summary, Page, History} {
		file := filepath.Join(dir, name)
		head, err := start(file, 1024)
		switch {
		case errors.Is(err, fs.ErrNotExist):
		case err != nil:
			failures = append(failures, err)
		case !marks.Match(head):
			failures = append(failures, foreign(file))
		case written.unedited(file):
			failures = append(failures, os.Remove(file))
		default:
			failures = append(failures, setAside(file))
		}
	}
	return errors.Join(failures...)
}

func foreign(file string) error {
	return fmt.Errorf("%s is in the way, and indoubt did not write it; move it or choose another --out", file)
}

// clearFindings removes the findings that nobody has edited.
func clearFindings(dir string) error {
	findings := filepath.Join(dir, Findings)
	entries, _ := os.ReadDir(findings) // what cannot be listed is not ours
	removed := 0
	for _, entry := range entries {
		file := filepath.Join(findings, entry.Name())
		data, _ := start(file, MaxBytes(Finding(entry.Name())))
		if _, ours := Unstamp(entry.Name(), data); ours {
			if err := os.Remove(file); err != nil {
				return err
			}
			removed++
		}
	}
	if info, err := os.Lstat(findings); err == nil && info.IsDir() && removed > 0 && removed == len(entries) {
		return os.Remove(findings)
	}
	return nil
}

// start returns the first bytes of a regular file, and none of a link, a folder or a device.
func start(file string, limit int64) ([]byte, error) {
	info, err := os.Lstat(file)
	if err != nil || !info.Mode().IsRegular() {
		return nil, err
	}
	f, err := os.Open(file)
	if err != nil {
		return nil, err
	}
	data, err := io.ReadAll(io.LimitReader(f, limit))
	return data, errors.Join(err, f.Close())
}

// Contains reports whether a path is the folder dir or lies below it.
func Contains(dir, file string) bool {
	resolve := func(p string) string {
		p, _ = filepath.Abs(p)
		if resolved, err := filepath.EvalSymlinks(p); err == nil {
			p = resolved
		}
		return strings.TrimSuffix(p, "/") + "/"
	}
	return strings.HasPrefix(resolve(file), resolve(dir))
}
