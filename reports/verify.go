package reports

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/indoubt/indoubt/reports/attest"
	"github.com/indoubt/indoubt/reports/folder"
	"github.com/indoubt/indoubt/reports/history"
	"github.com/indoubt/indoubt/reports/plain"
)

// Verification is what Verify found.
type Verification struct {
	// Problems says why the report does not hold. Without any, it holds.
	Problems []string
	// Record and Report are the saved history and its new judgement, if it could be read.
	Record Record
	Report Report
	// Trusted reports that the signature is that of a key from outside the folder.
	Trusted bool
	// Unchecked says which text was not held to the history byte for byte, if any.
	Unchecked string
	// Uncovered names the files in the folder that are no part of the report.
	Uncovered []string
}

// Verify judges a saved history again, and holds every file of the report to it. With a key, the
// report must be signed by that key. The error is for a dir that is no folder at all.
func Verify(dir string, key *attest.Key) (Verification, error) {
	if info, err := os.Stat(dir); errors.Is(err, fs.ErrNotExist) {
		return Verification{}, fmt.Errorf("there is no folder %s", dir)
	} else if err != nil {
		return Verification{}, err
	} else if !info.IsDir() {
		return Verification{}, fmt.Errorf("%s is a file; name the report's folder", dir)
	}
	v := verifier{dir: dir}
	var saved Report
	digest, ok := v.read(folder.Report, func(r io.Reader) error { return decodeReport(r, &saved) })
	if !ok {
		return v.Verification, nil
	}
	if v.files(saved) {
		v.Report = Build(v.Record)
		v.Problems = append(v.Problems, differences(saved, v.Report)...)
		v.Report.Signer, v.Report.Files = saved.Signer, saved.Files
		if len(v.Problems) == 0 {
			v.derived(digest)
		}
	}
	v.signature(saved, digest, key)
	v.uncovered(saved)
	return v.Verification, nil
}

func decodeReport(r io.Reader, report *Report) error {
	data, err := io.ReadAll(r)
	if err == nil {
		err = json.Unmarshal(data, report)
	}
	if err == nil {
		err = plainKeys(json.NewDecoder(bytes.NewReader(data)), "")
	}
	switch {
	case report.Format > history.Format:
		return fmt.Errorf("format %d needs a later release of indoubt", report.Format)
	case err == nil && (report.Format < 1 || report.Generator != history.Generator):
		return errors.New("it is not a report of indoubt's")
	}
	return err
}

type verifier struct {
	Verification
	dir string
}

func (v *verifier) problem(format string, args ...any) {
	v.Problems = append(v.Problems, plain.Line(fmt.Sprintf(format, args...)))
}

// read digests a file while use reads it, so that what is judged is what was digested.
func (v *verifier) read(name string, use func(io.Reader) error) (digest string, ok bool) {
	path := filepath.Join(v.dir, name)
	if info, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) || !filepath.IsLocal(name) || (err == nil && !info.Mode().IsRegular()) {
		v.problem("%s is missing", name)
		return "", false
	} else if err == nil && info.Size() > folder.MaxBytes(name) {
		v.problem("%s is larger than %s MiB", name, plain.Number(folder.MaxBytes(name)>>20))
		return "", false
	}
	sum := sha256.New()
	file, err := os.Open(path)
	if err == nil {
		err = use(io.TeeReader(file, sum))
		_, rest := io.Copy(sum, file)
		err = errors.Join(err, rest, file.Close())
	}
	if err != nil {
		v.problem("%s: %v", name, err)
	}
	return fmt.Sprintf("sha256:%x", sum.Sum(nil)), err == nil
}

// files holds each file to its digest, and reports whether the history could be read.
func (v *verifier) files(saved Report) (readable bool) {
	// These are the words by which each file of format 1 gives the verdict, near its top.
	verdict := strings.ToUpper(string(saved.Verdict))
	uses := map[string]func(io.Reader) error{
		folder.Page:    stating("<title>" + verdict),
		folder.Summary: stating("\n## indoubt: " + verdict),
		folder.JUnit:   stating(`<property name="Verdict" value="` + verdict),
		folder.History: func(r io.Reader) (err error) {
			v.Record.Run, v.Record.Histories, err = history.Read(r)
			readable = err == nil
			return err
		},
	}
	for name := range saved.Files {
		if uses[name] == nil {
			uses[name] = func(io.Reader) error { return nil }
		}
	}
	for _, name := range slices.Sorted(maps.Keys(uses)) {
		if digest, ok := v.read(name, uses[name]); ok && digest != saved.Files[name] {
			v.problem("%s was changed: its digest is not the one in %s", name, folder.Report)
		}
	}
	return readable
}

func stating(words string) func(io.Reader) error {
	return func(r io.Reader) error {
		head, err := io.ReadAll(io.LimitReader(r, 16<<10))
		if err == nil && !strings.Contains(string(head), words) {
			return errors.New("its verdict is not the one in " + folder.Report)
		}
		return err
	}
}

// signature checks against the given key or else, for consistency only, the one the report names.
func (v *verifier) signature(saved Report, reportDigest string, key *attest.Key) {
	outside := key != nil
	if saved.Signer == nil {
		if _, err := os.Lstat(filepath.Join(v.dir, folder.Signature)); err == nil {
			v.problem("%s is there, but %s names no signing key", folder.Signature, folder.Report)
		} else if outside {
			v.problem("the report is not signed")
		}
		return
	}
	own, err := attest.Parse([]byte(saved.Signer.PublicKey))
	switch {
	case err != nil || own.Identity() != *saved.Signer:
		v.problem("the signing key in %s is damaged", folder.Report)
		return
	case outside && key.Identity() != own.Identity():
		v.problem("the report names signing key %s, not your key %s", own.Identity().Fingerprint, key.Identity().Fingerprint)
		return
	}
	_, ok := v.read(folder.Signature, func(r io.Reader) error {
		envelope, err := io.ReadAll(r)
		if err != nil {
			return err
		}
		signed, err := own.Open(envelope)
		switch want := statement(saved, reportDigest); {
		case err != nil:
			return err
		case signed.Type != want.Type || signed.PredicateType != want.PredicateType || !sameJSON(signed.Subject, want.Subject):
			return errors.New("it was signed over other files than these")
		case signed.Predicate.Result != want.Predicate.Result:
			return fmt.Errorf("it is signed as %s, and such a run is %s", signed.Predicate.Result, want.Predicate.Result)
		}
		return nil
	})
	v.Trusted = ok && outside
}

func (v *verifier) uncovered(saved Report) {
	for _, pattern := range []string{"*", folder.Finding("*")} {
		names, _ := fs.Glob(os.DirFS(v.dir), pattern) // the patterns are sound
		for _, name := range names {
			if saved.Files[name] == "" && !slices.Contains([]string{folder.Report, folder.Signature, folder.Findings}, name) {
				v.Uncovered = append(v.Uncovered, plain.Line(name))
			}
		}
	}
}

// Print writes what was checked and what came of it, for a terminal.
func (v Verification) Print(w io.Writer) {
	const problemsListed = 20
	if len(v.Problems) > 0 {
		fmt.Fprintln(w, "The report does NOT hold.")
		for _, problem := range v.Problems[:min(len(v.Problems), problemsListed)] {
			fmt.Fprintln(w, "  "+problem)
		}
		if more := len(v.Problems) - problemsListed; more > 0 {
			fmt.Fprintf(w, "  and %d more\n", more)
		}
		return
	}
	r := v.Report
	fmt.Fprintf(w, "The report holds: %s, judged again, gives what it says.\n", folder.History)
	switch {
	case v.Trusted:
		fmt.Fprintf(w, "It was signed with your key, %s.\n", r.Signer.Fingerprint)
	case r.Signer != nil:
		fmt.Fprintln(w, "This checked consistency, not origin. The report is signed: give --key to check by whom.")
	default:
		fmt.Fprintln(w, "This checked consistency, not origin. The report is not signed.")
	}
	if v.Unchecked != "" && !v.Trusted {
		fmt.Fprintln(w, v.Unchecked)
	}
	if len(v.Uncovered) > 0 {
		fmt.Fprintf(w, "No part of the report, and not checked: %s.\n", plain.List(v.Uncovered, namesListed))
	}
	fmt.Fprintln(w)
	r.Print(w)
}
