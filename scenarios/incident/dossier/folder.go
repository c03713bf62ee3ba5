// Package dossier shows what an import found: on a terminal, and as pages and scenarios in a folder.
package dossier

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/indoubt/indoubt/reports/folder"
)

// stampWords begin the first line of every file that an import writes, after the comment sign.
const stampWords = "Written by indoubt incident"

// Folder is an --out folder that holds nothing of an earlier import but what somebody has edited.
type Folder struct {
	dir  string
	lock *os.File
	// edited are the files of an earlier import that were changed since, and so were left.
	edited []string
}

// Open locks a folder and clears it of an earlier import. It comes before the logs are read, so
// that an import that fails leaves no old incident to pass for a new one.
func Open(dir string) (*Folder, error) {
	lock, err := folder.Lock(dir)
	if err != nil {
		return nil, err
	}
	f := &Folder{dir: dir, lock: lock}
	err = f.clear()
	for _, name := range []string{overviewName, listName} {
		if err == nil && f.taken(name) {
			err = fmt.Errorf("%s is in the way, and is not as indoubt wrote it; move it or choose another --out", f.path(name))
		}
	}
	if err != nil {
		return nil, errors.Join(err, lock.Close())
	}
	return f, nil
}

// Close unlocks the folder.
func (f *Folder) Close() error { return f.lock.Close() }

func (f *Folder) path(name string) string { return filepath.Join(f.dir, name) }

func (f *Folder) taken(name string) bool {
	_, err := os.Lstat(f.path(name))
	return !errors.Is(err, fs.ErrNotExist)
}

// stamp returns the first line of a file. It covers the name too, so a renamed copy is the user's.
func stamp(name string, body []byte) []byte {
	sum := sha256.New()
	sum.Write([]byte(name + "\n"))
	sum.Write(body)
	text := fmt.Sprintf("%s (%x). The next import into this folder removes it unless it is edited.", stampWords, sum.Sum(nil)[:6])
	if filepath.Ext(name) == ".html" {
		return []byte("<!-- " + text + " -->\n")
	}
	return []byte("# " + text + "\n")
}

func (f *Folder) clear() error {
	entries, err := os.ReadDir(f.dir)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if !entry.Type().IsRegular() {
			continue
		}
		switch first, body := readStamped(f.path(entry.Name())); {
		case first == nil:
		case bytes.Equal(first, stamp(entry.Name(), body)):
			if err := os.Remove(f.path(entry.Name())); err != nil {
				return err
			}
		default:
			f.edited = append(f.edited, f.path(entry.Name()))
		}
	}
	return nil
}

// readStamped returns a file's first line and the rest, if it has a stamp. What cannot be read is not ours.
func readStamped(path string) (first, body []byte) {
	file, err := os.Open(path)
	if err != nil {
		return nil, nil
	}
	head := make([]byte, len("<!-- "+stampWords))
	_, err = io.ReadFull(file, head)
	if err = errors.Join(err, file.Close()); err != nil || !bytes.Contains(head, []byte(stampWords)) {
		return nil, nil
	}
	data, _ := os.ReadFile(path)
	end := bytes.IndexByte(data, '\n') + 1
	return data[:end], data[end:]
}

// write makes a new file, and leaves none if it cannot be written whole.
func (f *Folder) write(name string, body []byte) error {
	file, err := os.OpenFile(f.path(name), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	if _, err = file.Write(stamp(name, body)); err == nil {
		_, err = file.Write(body)
	}
	if err = errors.Join(err, file.Close()); err != nil {
		return errors.Join(err, os.Remove(f.path(name)))
	}
	return nil
}
