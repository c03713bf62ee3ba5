package reports

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/indoubt/indoubt/reports/attest"
	"github.com/indoubt/indoubt/reports/folder"
	"github.com/indoubt/indoubt/reports/history"
)

// Options are the parts of a report that do not come from its record.
type Options struct {
	// Key, if set, signs the report.
	Key      *attest.Key
	Findings []Finding
}

// Finding is a scenario file from explore. It is written to findings/, and digested and signed
// with the rest.
type Finding struct {
	// Name is the file's base name, such as "duplicate-transfer.yaml".
	Name string
	YAML []byte
}

// Prepare makes dir ready before a run. It removes an earlier report, so that none can pass for the
// new one, and fails if dir cannot take a report. Inputs are the run's scenario files and folders:
// earlier findings stay if the run reads one.
func Prepare(dir string, inputs ...string) error {
	draft, err := folder.Begin(dir, inputs)
	if err != nil {
		return fmt.Errorf("preparing the report's folder: %w", err)
	}
	return draft.Close()
}

// FindingPath returns where Write puts a finding. It numbers the name if a file that somebody
// edited, and Prepare therefore left, already has it. The base of the path is the Finding's Name.
func FindingPath(dir, name string) string {
	extension := filepath.Ext(name)
	path := filepath.Join(dir, folder.Finding(name))
	for n := 2; ; n++ {
		if _, err := os.Lstat(path); err != nil {
			return path
		}
		path = filepath.Join(dir, folder.Finding(fmt.Sprintf("%s.%d%s", strings.TrimSuffix(name, extension), n, extension)))
	}
}

// Write judges a record and writes its report to dir: every file, or none. It returns the
// judgement even if it could not be written.
func Write(dir string, rec Record, opts Options) (Report, error) {
	rec.Run.Writer = writer()
	report := Build(rec)
	if opts.Key != nil {
		report.Signer = new(opts.Key.Identity())
	}
	draft, err := folder.Begin(dir, rec.Run.Files)
	if err == nil {
		err = errors.Join(publish(draft, rec, &report, opts), draft.Close())
	}
	if err != nil {
		return report, fmt.Errorf("no report was written: %w", err)
	}
	return report, nil
}

type output struct {
	name  string
	write func(io.Writer) error
}

// outputs are the files that follow from a record alone, but for report.json.
func outputs(rec Record, report Report) []output {
	return []output{
		{folder.History, func(w io.Writer) error { return history.Write(w, rec.Run, rec.Histories) }},
		{folder.Page, func(w io.Writer) error { return writePage(w, rec, report) }},
		{folder.Summary, func(w io.Writer) error { return writeSummary(w, report) }},
		{folder.JUnit, func(w io.Writer) error { return writeJUnit(w, rec, report) }},
	}
}

func encodeReport(report Report) ([]byte, error) {
	data, err := json.MarshalIndent(report, "", "  ")
	return folder.Seal(append(data, '\n')), err
}

func publish(draft *folder.Draft, rec Record, report *Report, opts Options) error {
	files := outputs(rec, *report)
	for _, f := range opts.Findings {
		if !filepath.IsLocal(f.Name) || filepath.Base(f.Name) != f.Name {
			return fmt.Errorf("%q is not a name for a finding's file", f.Name)
		}
		files = append(files, output{folder.Finding(f.Name), writing(folder.Stamp(f.Name, f.YAML))})
	}
	report.Files = map[string]string{}
	for _, out := range files {
		digest, err := draft.Add(out.name, out.write)
		if err != nil {
			return err
		}
		report.Files[out.name] = digest
	}
	data, err := encodeReport(*report)
	if err != nil {
		return err
	}
	digest, err := draft.Add(folder.Report, writing(data))
	if err != nil {
		return err
	}
	if opts.Key != nil {
		envelope, err := opts.Key.Sign(statement(*report, digest))
		if err != nil {
			return err
		}
		if _, err := draft.Add(folder.Signature, writing(envelope)); err != nil {
			return err
		}
	}
	return draft.Publish()
}

func writing(data []byte) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	}
}
