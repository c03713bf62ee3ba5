package examples_test

import (
	"reflect"
	"regexp"
	"strings"
	"testing"

	"github.com/indoubt/indoubt/fixtures/target"
	"github.com/indoubt/indoubt/relay/yamlfile"
	"github.com/indoubt/indoubt/scenarios"
)

// asPeopleSave returns a file in the forms that editors and habits give it.
func asPeopleSave(text string) map[string]string {
	number := regexp.MustCompile(`(: |\[|, )(\d+|true|false)\b([,\]}\n])`)
	return map[string]string{
		"CRLF":            strings.ReplaceAll(text, "\n", "\r\n"),
		"byte-order mark": "\ufeff" + text,
		"quoted":          number.ReplaceAllString(text, `$1"$2"$3`),
		"trailing spaces": strings.ReplaceAll(text, "\n", "  \n"),
		"markers":         "---\n" + text + "...",
	}
}

func TestATargetFileReadsTheSameHoweverItWasSaved(t *testing.T) {
	t.Parallel()
	clean := readFile(t, "bank-format/target.yaml")
	var want target.File
	if _, err := yamlfile.Parse("clean", []byte(clean), &want); err != nil {
		t.Fatal(err)
	}
	if code := want.Channel.Transfer.Outcomes[0].Result[0]; code != "000" {
		t.Errorf("the unquoted code 000 reads as %q", code)
	}
	for form, text := range asPeopleSave(clean) {
		var got target.File
		if _, err := yamlfile.Parse(form, []byte(text), &got); err != nil || text == clean || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, %v", form, got, err)
		}
	}
}

func TestAScenarioFileReadsTheSameHoweverItWasSaved(t *testing.T) {
	t.Parallel()
	const clean = `name: rent
steps:
  - fault: {link: core, at: committed, do: reset}
  - send: {as: rent, amount: 050000, from: 00123}
expect:
  rent: {code: [E901, 0000], calls: 1, postings: 1}
`
	want, err := scenarios.Parse("rent.yaml", []byte(clean))
	if err != nil {
		t.Fatal(err)
	}
	if send, codes := want.Steps[1].Send, want.Expect["rent"].Code; send.Amount != 50000 || send.From != "00123" || codes[1] != "0000" {
		t.Errorf("got %+v and the codes %q", send, codes)
	}
	for form, text := range asPeopleSave(clean) {
		if got, err := scenarios.Parse("rent.yaml", []byte(text)); err != nil || text == clean || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, %v", form, got, err)
		}
	}
}
