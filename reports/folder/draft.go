package folder

import (
	"bufio"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"syscall"
)

// staging holds a draft's files until all are on disk.
const staging = ".indoubt-draft"

// Draft is a report being written. It holds the folder's lock, so two runs never mix their files.
type Draft struct {
	dir   string
	lock  *os.File
	names []string
}

// Begin locks dir and removes the earlier report from it. If any of inputs is among the earlier
// findings, they all stay: the user is working through them.
func Begin(dir string, inputs []string) (*Draft, error) {
	lock, err := Lock(dir)
	if err != nil {
		return nil, err
	}
	d := &Draft{dir: dir, lock: lock}
	err = clearReport(dir)
	findings := filepath.Join(dir, Findings)
	inUse := func(input string) bool { return Contains(findings, input) || Contains(input, findings) }
	if err == nil && !slices.ContainsFunc(inputs, inUse) {
		err = clearFindings(dir)
	}
	if err == nil {
		err = errors.Join(os.RemoveAll(d.staged("")), os.Mkdir(d.staged(""), 0o777))
	}
	if err != nil {
		return nil, errors.Join(err, lock.Close())
	}
	return d, nil
}

// Lock makes dir if need be, and waits until no other run holds it. Closing the file unlocks it.
func Lock(dir string) (*os.File, error) {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, err
	}
	lock, err := os.Open(dir)
	if err != nil {
		return nil, err
	}
	if err := syscall.Flock(int(lock.Fd()), syscall.LOCK_EX); err != nil {
		return nil, errors.Join(fmt.Errorf("locking %s: %w", dir, err), lock.Close())
	}
	return lock, nil
}

func (d *Draft) staged(name string) string { return filepath.Join(d.dir, staging, name) }

// Add writes one file of the draft and returns its digest.
func (d *Draft) Add(name string, write func(io.Writer) error) (string, error) {
	if _, err := os.Lstat(filepath.Join(d.dir, name)); err == nil {
		return "", foreign(filepath.Join(d.dir, name))
	}
	if err := os.MkdirAll(filepath.Dir(d.staged(name)), 0o777); err != nil {
		return "", err
	}
	file, err := os.OpenFile(d.staged(name), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return "", err
	}
	sum := sha256.New()
	out := bufio.NewWriterSize(io.MultiWriter(file, sum), 64<<10)
	if err = write(out); err == nil {
		err = out.Flush()
	}
	if err = errors.Join(err, file.Sync(), file.Close()); err != nil {
		return "", fmt.Errorf("writing %s: %w", name, err)
	}
	d.names = append(d.names, name)
	return fmt.Sprintf("sha256:%x", sum.Sum(nil)), nil
}

// Publish moves the files into place, report.json last. If one cannot be moved, none stays.
func (d *Draft) Publish() error {
	names := append(slices.DeleteFunc(slices.Clone(d.names), func(name string) bool { return name == Report }), Report)
	for i, name := range names {
		file := filepath.Join(d.dir, name)
		err := os.MkdirAll(filepath.Dir(file), 0o777)
		if err == nil {
			err = os.Rename(d.staged(name), file)
		}
		if err != nil {
			for _, moved := range names[:i] {
				err = errors.Join(err, os.Remove(filepath.Join(d.dir, moved)))
			}
			return err
		}
	}
	return nil
}

// Close drops whatever was not published, and unlocks the folder.
func (d *Draft) Close() error { return errors.Join(os.RemoveAll(d.staged("")), d.lock.Close()) }
