package history_test

import (
	"bytes"
	"encoding/json"
	"reflect"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/indoubt/indoubt/reports/history"
)

// fill gives every field of a value something that is not its zero.
func fill(t *rapid.T, v reflect.Value) {
	switch v.Kind() {
	case reflect.String:
		pieces := []string{"a", "한", "\xff", "\xc3", "\ufffd", `\xff`, `\`, `"`, "\n", "\x00", "<", `,"escaped":true}`, `","fact":`}
		v.SetString(strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 1, 3).Draw(t, "text"), ""))
	case reflect.Bool:
		v.SetBool(true)
	case reflect.Int, reflect.Int64:
		v.SetInt(rapid.Int64().Draw(t, "number"))
	case reflect.Uint64:
		v.SetUint(rapid.Uint64().Draw(t, "seed"))
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		fill(t, v.Elem())
	case reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 1, 1))
		fill(t, v.Index(0))
	case reflect.Struct:
		if v.Type() == reflect.TypeFor[time.Time]() {
			v.Set(reflect.ValueOf(time.Date(2027, 1, 2, 3, 4, 5, 6, time.UTC)))
			return
		}
		for i := range v.NumField() {
			fill(t, v.Field(i))
		}
	default:
		t.Fatalf("a history cannot hold a %s", v.Type())
	}
}

func TestEveryFieldOfEveryFactIsSavedExactly(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var run history.Run
		var h history.History
		fill(t, reflect.ValueOf(&run).Elem())
		fill(t, reflect.ValueOf(&h.Inputs).Elem())
		for i, zero := range history.Facts() {
			fact := reflect.New(reflect.TypeOf(zero)).Elem()
			fill(t, fact)
			h.Events = append(h.Events, history.Event{At: time.Duration(i), Fact: zero}, history.Event{At: time.Hour, Fact: fact.Interface().(history.Fact)})
		}
		var file bytes.Buffer
		if err := history.Write(&file, run, []history.History{h, h}); err != nil {
			t.Fatal(err)
		}
		for line := range bytes.Lines(file.Bytes()) {
			if !json.Valid(line) || !utf8.Valid(line) {
				t.Fatalf("not JSON: %q", line)
			}
		}
		gotRun, got, err := history.Read(&file)
		if err != nil || !reflect.DeepEqual(gotRun, run) || !reflect.DeepEqual(got, []history.History{h, h}) {
			t.Fatalf("%v\nwrote %#v\nread  %#v", err, h, got)
		}
	})
}

func TestReadNamesTheLineAndTheCause(t *testing.T) {
	const run, inputs = `{"format":1,"run":{}}` + "\n", `{"inputs":{}}` + "\n"
	const ended = `{"at_ns":1,"event":"scenario.ended","fact":{}}` + "\n"
	for file, want := range map[string]string{
		"":                     "empty",
		inputs:                 "line 1: not the start",
		`{"format":2,"run":7}`: "line 1: format 2 needs a later release",
		run + "{}":             "line 2: neither",
		run + `{"at_ns":1,"event":"scenario.ended","fact":{}}`:                 "line 2: an event comes before",
		run + inputs + `{"at_ns":1,"event":"scenario.en`:                       "line 3: the event is cut short",
		run + inputs + `{"at_ns":1,"event":"scenario.ended","fact":{}{}}`:      "line 3: the event is cut short",
		run + inputs + strings.Repeat(ended, 50_000) + "\n":                    "line 50003: ",
		run + inputs + `{"at_ns":1,"event":"moon.rose","fact":{}}`:             `line 3: this release of indoubt knows no event "moon.rose"`,
		run + inputs + `{"at_ns":1,"event":"core.posted","fact":{"call":"x"}}`: "line 3: ",
	} {
		if _, _, err := history.Read(strings.NewReader(file)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.200q: got %v, want %q", file, err, want)
		}
	}
}
