package reports

import (
	"crypto/sha256"
	"embed"
	"fmt"
	"io/fs"
	"runtime"
	"strings"

	"github.com/indoubt/indoubt/reports/attest"
	"github.com/indoubt/indoubt/reports/folder"
)

//go:embed *.go page.html page.css checks/*.go diagram/*.go diagram/*.css folder/*.go history/*.go plain/*.go
var source embed.FS

// writer identifies the code that turns a history into files. A version would not do: development
// builds share one, and a merge keeps that of its shards.
func writer() string {
	sum := sha256.New()
	fmt.Fprintln(sum, runtime.Version())
	_ = fs.WalkDir(source, ".", func(name string, entry fs.DirEntry, _ error) error { // embedded files always read
		if !entry.IsDir() && !strings.HasSuffix(name, "_test.go") {
			data, _ := source.ReadFile(name)
			sum.Write(data)
		}
		return nil
	})
	return fmt.Sprintf("%x", sum.Sum(nil)[:8])
}

// maxDerivedEvents bounds the history whose page and own text are written again. Both take further
// passes over every event, which at a million would cost as much as the rest of verify.
const maxDerivedEvents = 200_000

// derived writes the files again, if this code wrote them, and compares their digests. The saved
// files are already known to have the digests in v.Report.Files.
func (v *verifier) derived(reportDigest string) {
	if v.Record.Run.Writer != writer() {
		v.Unchecked = "Another build of indoubt wrote it, so verdicts and counts were compared, but not the text of its files.\n" +
			"To check that too, use --key or the build that wrote it."
		return
	}
	events := 0
	for _, h := range v.Record.Histories {
		events += len(h.Events)
	}
	differs := func(name string) { v.problem("%s was changed: it is not what the history gives", name) }
	for _, out := range outputs(v.Record, v.Report) {
		if events > maxDerivedEvents && (out.name == folder.Page || out.name == folder.History) {
			v.Unchecked = "The history is too long to draw " + folder.Page + " again, so only its verdict and digest were checked.\n" +
				"To check its text too, use --key."
			continue
		}
		sum := sha256.New()
		if err := out.write(sum); err != nil {
			v.problem("%s: %v", out.name, err)
		} else if fmt.Sprintf("sha256:%x", sum.Sum(nil)) != v.Report.Files[out.name] {
			differs(out.name)
		}
	}
	if data, err := encodeReport(v.Report); err != nil || attest.Digest(data) != reportDigest {
		differs(folder.Report)
	}
}
