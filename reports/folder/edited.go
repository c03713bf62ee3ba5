package folder

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
)

func checksumField(value string) []byte { return fmt.Appendf(nil, `"checksum": %q`, value) }

// Seal fills in the empty checksum of a report.json, by which a later run knows it as unedited.
func Seal(report []byte) []byte {
	return bytes.Replace(report, checksumField(""), checksumField(fmt.Sprintf("sha256:%x", sha256.Sum256(report))), 1)
}

// earlier is what a folder's report.json says of the files that were written with it.
type earlier struct {
	Files    map[string]string `json:"files"`
	Checksum string            `json:"checksum"`
	sealed   bool
}

// readEarlier vouches for no file where report.json is missing or cannot be read.
func readEarlier(dir string) earlier {
	var e earlier
	data, _ := start(filepath.Join(dir, Report), MaxBytes(Report))
	if json.NewDecoder(bytes.NewReader(data)).Decode(&e) == nil {
		e.sealed = bytes.Equal(data, Seal(bytes.Replace(data, checksumField(e.Checksum), checksumField(""), 1))) && e.Checksum != ""
	}
	return e
}

// unedited reports whether a file is known to be as indoubt left it.
func (e earlier) unedited(file string) bool {
	name := filepath.Base(file)
	switch name {
	case Report:
		return e.sealed
	case Signature: // it is written last, so nothing has its digest
		data, err := start(file, MaxBytes(name))
		return err == nil && json.Valid(data)
	}
	f, err := os.Open(file)
	if err != nil {
		return false
	}
	sum := sha256.New()
	_, err = io.Copy(sum, f)
	return errors.Join(err, f.Close()) == nil && fmt.Sprintf("sha256:%x", sum.Sum(nil)) == e.Files[name]
}

// setAside keeps somebody's edits, under a name that nothing takes for the new report's.
func setAside(file string) error {
	aside := file + ".edited"
	for n := 2; ; n++ {
		if _, err := os.Lstat(aside); err != nil {
			return os.Rename(file, aside)
		}
		aside = fmt.Sprintf("%s.edited.%d", file, n)
	}
}
