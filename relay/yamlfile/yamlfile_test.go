package yamlfile_test

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"reflect"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"github.com/indoubt/indoubt/relay/yamlfile"
)

type port struct {
	Number int `yaml:"number"`
}

func (p *port) UnmarshalText(text []byte) (err error) {
	p.Number, err = strconv.Atoi(string(text))
	return err
}

type even int

func (e *even) UnmarshalYAML(read func(any) error) error {
	if err := read((*int)(e)); err != nil || *e%2 == 0 {
		return err
	}
	return errors.New("must be even")
}

type Common struct {
	Name string `yaml:"name"`
}

type step struct {
	Kill *struct{} `yaml:"kill"`
	Do   string    `yaml:"do"`
}

type file struct {
	*Common
	Codes   []string          `yaml:"codes"`
	Amount  int64             `yaml:"amount"`
	Small   uint8             `yaml:"small"`
	Rate    float64           `yaml:"rate"`
	On      bool              `yaml:"on"`
	Timeout time.Duration     `yaml:"timeout"`
	Ports   []port            `yaml:"ports"`
	Even    even              `yaml:"even"`
	Env     map[string]string `yaml:"env"`
	Status  map[int]string    `yaml:"status"`
	Steps   []step            `yaml:"steps"`
	Since   time.Time         `yaml:"since"`
}

const sample = `# a comment
name: 급여
codes: [0000, 007, 1.10, no, 1e3, 0x1F, null, 1_0, "a b", .inf, +1, TRUE]
amount: "0100"
on: "true"
timeout: 1.5s
ports: [80, {number: 443}]
env: &env {a.b: 0000, a: }
steps:
  - kill:
  - <<: {do: merged, kill: ~}
    do: |
      two
      lines
`

func TestAFileReadsTheSameHoweverItWasSaved(t *testing.T) {
	want := file{
		Common: &Common{"급여"}, Amount: 100, On: true, Timeout: 1500 * time.Millisecond,
		Codes: []string{"0000", "007", "1.10", "no", "1e3", "0x1F", "null", "1_0", "a b", ".inf", "+1", "TRUE"},
		Ports: []port{{80}, {443}}, Env: map[string]string{"a.b": "0000", "a": ""},
		Steps: []step{{Kill: &struct{}{}}, {Do: "two\nlines\n"}},
	}
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(sample)
	if err != nil {
		t.Fatal(err)
	}
	for name, text := range map[string]string{
		"clean": sample, "crlf": strings.ReplaceAll(sample, "\n", "\r\n"), "cr": strings.ReplaceAll(sample, "\n", "\r"),
		"bom": "\ufeff" + sample, "utf-16": utf16, "markers": "%YAML 1.2\n---\n" + sample + "...\n", "last marker": sample + "---\n",
	} {
		var got file
		if _, err := yamlfile.Parse("f", []byte(text), &got); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, %v", name, got, err)
		}
	}
}

func TestBareValuesAndDefaults(t *testing.T) {
	got := file{Timeout: time.Second}
	_, err := yamlfile.Parse("f", []byte("codes: 0000\nsteps: {do: x}\namount: 50_000"), &got)
	want := file{Timeout: time.Second, Codes: []string{"0000"}, Steps: []step{{Do: "x"}}, Amount: 50000}
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestErrorsNameThePlaceAndTheCause(t *testing.T) {
	bomb := "a0: &a0 [x, x, x, x, x, x, x, x, x, x]\n"
	for i := 1; i < 9; i++ {
		bomb += fmt.Sprintf("a%d: &a%d [%s]\n", i, i, strings.Repeat(fmt.Sprintf("*a%d,", i-1), 10))
	}
	for _, c := range [][2]string{
		{"", "f:1:1: the file is empty"},
		{"# only this\n", "f:1:1: the file is empty"},
		{"name: a\n---\nname: b", "f:3:1: a second YAML document"},
		{"name: a\n---\n---\nname: b", "a second YAML document"},
		{"Naem: a", `f:1:1: unknown key "Naem"; did you mean "name"?`},
		{"steps: [{zzz: 1}]", `f:1:10: unknown key "zzz"; the choices are kill, do`},
		{"name: a\nname: b", `f:2:1: the key "name" is given twice, first on line 1`},
		{"env: {a: 1, 'a': 2}", `f:1:13: the key "a" is given twice`},
		{"status: {200: a, 0200: b}", `f:1:18: the key "0200" is given twice`},
		{"amount: 1.5", `f:1:9: amount: "1.5" is not a whole number`},
		{"amount: 0x10", `is not a whole number`},
		{"amount: 50,000", `is not a whole number`},
		{"amount: 9223372036854775808", "is too large"},
		{"small: 256", "is too large"},
		{"small: -1", "must not be negative"},
		{"rate: .nan", "is not a number"},
		{"amount:", "amount has no value"},
		{"timeout: 2", `f:1:10: timeout: "2" is not a length of time with its unit`},
		{"on: maybe", "is neither true nor false"},
		{"name: [a]", "f:1:7: name must be one value, not a list"},
		{"steps: [go]", `f:1:9: steps must be keys with values`},
		{"- a", "f:1:1: the file must be keys with values"},
		{"ports: http", `f:1:8: ports: "http" is not a number that fits here`},
		{"since: today", `f:1:8: since: "today" is not a time such as 2026-01-31T09:30:00Z`},
		{"even: 3", "f:1:7: even: must be even"},
		{"even: x", `f:1:7: even: "x" is not a whole number`},
		{"name: *a", "f:1:7: *a refers to no &a"},
		{"name: !secret a", "the tag !secret is not supported"},
		{"env:\n\ta: b", "indent with spaces"},
		{"codes: [a, ${PORT}]", "needs quotes"},
		{"name: a\nenv: {a: \xb1\xde}", "f:2:10: this is not UTF-8 text"},
		{"codes: " + strings.Repeat("[", 50_000), "nested more than 64 deep"},
		{strings.Repeat("- ", 50_000), "nested more than 64 deep"},
		{strings.Repeat("a: 1\n", yamlfile.MaxKeys+1), "more than 5000 keys"},
		{"env: {" + strings.Repeat("a: 1, ", yamlfile.MaxKeys+1) + "}", "more than 5000 keys"},
		{strings.Repeat("k", yamlfile.MaxPath+1) + ": [a, b]", "f:1:1: this key and those above it are longer than 1000 bytes"},
		{strings.Repeat("k", yamlfile.MaxPath) + ":\n- [{a: b}]", "f:2:5: this key and those above it"},
		{strings.Repeat("-\n", yamlfile.MaxEmpty+2), "more than 1000 values are empty"},
		{strings.Repeat("- a: # none\n", yamlfile.MaxEmpty+2), "more than 1000 values are empty"},
		{strings.Repeat("- {a, b: }\n", yamlfile.MaxEmpty/2+1), "more than 1000 values are empty"},
		{strings.Repeat("- a:\n  - b\n  c: {d: [e, f], g: {}}\n", yamlfile.MaxEmpty+2), "f:1:1: the file must be"},
		{"name: " + strings.Repeat("!!str ", 100) + "a", "nested more than 64 deep"},
		{"name:\u00a0a\nenv: {}", "f:1:1: this is not valid YAML: unexpected key name (the line has a no-break"},
		{"```yaml\nname: a\n```", "Markdown fence"},
		{bomb, "aliases repeat more than"},
		{strings.Repeat("#", yamlfile.MaxBytes+1), "larger than 4 MB"},
	} {
		if _, err := yamlfile.Parse("f", []byte(c[0]), new(file)); err == nil || !strings.Contains(err.Error(), c[1]) {
			t.Errorf("%.40q: got %v, want %s", c[0], err, c[1])
		}
	}
}

func TestErrorfFallsBackToTheNearestParent(t *testing.T) {
	doc, err := yamlfile.Parse("f", []byte(sample), new(file))
	if err != nil {
		t.Fatal(err)
	}
	for path, want := range map[string]string{
		"$.ports[1].number": "f:7:22", "$.ports[5]": "f:7:1", "$.env.a.b": "f:8:17", "$.name[0]": "f:2:7",
		"$.steps[0].do": "f:10:5", "$.missing": "f:2:1", "$": "f:2:1",
	} {
		if got := doc.Errorf(path, "no %d", 1).Error(); got != want+": no 1" {
			t.Errorf("%s: got %s, want %s", path, got, want)
		}
	}
	if !doc.Has("$.steps[0].kill") || doc.Has("$.steps[0].do") {
		t.Error("Has does not tell a key from a missing one")
	}
}

func TestLoadNamesAMissingFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "none.yaml")
	_, err := yamlfile.Load(path, new(file))
	if !errors.Is(err, fs.ErrNotExist) || err.Error() != path+": no such file or directory" {
		t.Errorf("got %v", err)
	}
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{sample, "? a\n: b", "a: &a\n", "name: !!str", "env: {a}", "&a : *a"} {
		f.Add([]byte(seed))
	}
	placed := regexp.MustCompile(`^f:[1-9]\d*:[1-9]\d*: `)
	f.Fuzz(func(t *testing.T, data []byte) {
		if _, err := yamlfile.Parse("f", data, new(file)); err != nil && !placed.MatchString(err.Error()) {
			t.Errorf("error without a place: %v", err)
		}
	})
}
