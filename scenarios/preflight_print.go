package scenarios

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/indoubt/indoubt/reports/plain"
)

// The bytes of a message are shown in rows of this many, up to a limit.
const (
	bytesPerRow = 50
	mostRows    = 40
)

// Print shows each hop: its bytes, its decoded fields, and what is wrong with it.
func (t Trial) Print(out io.Writer) {
	for i, hop := range t.Hops {
		fmt.Fprintf(out, "%d. %s\n", i+1, hop.Title)
		printRaw(out, hop.Raw)
		table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
		for _, field := range hop.Fields {
			fmt.Fprintf(table, "   %s\t%s\t%s\n", plain.Line(field.Name), plain.Line(field.Place), plain.Line(field.Value))
		}
		_ = table.Flush() // as with Fprintf, a terminal that has gone is nobody's to tell
		if hop.Raw == "" && len(hop.Fields) == 0 {
			fmt.Fprintln(out, "   nothing")
		}
		for _, fault := range hop.Faults {
			fmt.Fprintf(out, "   WRONG: %s\n", plain.Line(fault))
		}
		fmt.Fprintln(out)
	}
}

// printRaw shows bytes as escaped text, each row after the offset of its first byte.
func printRaw(out io.Writer, raw string) {
	offset, rows := 0, 0
	for line := range strings.SplitAfterSeq(raw, "\r\n") {
		for row := range slices.Chunk([]byte(line), bytesPerRow) {
			if rows++; rows > mostRows {
				fmt.Fprintf(out, "   and %d more bytes\n", len(raw)-offset)
				return
			}
			fmt.Fprintf(out, "   %4d |%s|\n", offset, plain.Line(string(row)))
			offset += len(row)
		}
	}
}
