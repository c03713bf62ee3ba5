package logs

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/indoubt/indoubt/relay/wire"
	"github.com/indoubt/indoubt/reports/history"
)

const (
	// maxSamples is how many unmatched lines of a file are kept, and how many damaged ones.
	maxSamples  = 5
	sampleBytes = 160
)

// reader turns the rows of one file into records.
type reader struct {
	set     *Set
	file    *File
	number  uint16
	first   int // the index of the file's first record
	dialect *Dialect
	clock   clock
	till    till
	columns map[string]column
	// events has the folded names, and each spelling of one that has been met. Zero means ignore.
	events map[string]Event
	codes  map[string]history.Outcome
	// pending are the values that wait for a later line to show the file's conventions.
	pending []pending
}

type pending struct {
	record       int
	time, amount string
}

func newReader(set *Set, name string, d *Dialect) *reader {
	set.Files = append(set.Files, File{Name: name, unitKnown: d.Decimals != nil})
	layout, _ := layoutOf(d.Time, d.Year) // LoadMap has checked it
	r := &reader{set: set, file: &set.Files[len(set.Files)-1], number: uint16(len(set.Files) - 1), first: len(set.Records), dialect: d,
		clock: clock{layout: layout, year: d.Year, zone: d.zone, order: d.Dates}, columns: columnsOf(d),
		events: map[string]Event{ignored: 0, fold(hubStarted): RelayRestarted}, codes: map[string]history.Outcome{}}
	if d.DecimalMark != "" {
		r.till.mark = d.DecimalMark[0]
	}
	for _, name := range hubRoutine() {
		r.events[fold(name)] = 0
	}
	for i, name := range eventNames() {
		r.events[fold(name)] = Event(i + 1)
	}
	for own, name := range d.Events {
		r.events[fold(own)] = Event(slices.Index(eventNames(), name) + 1)
	}
	for _, outcome := range outcomes() {
		r.codes[string(outcome)] = outcome
	}
	r.codes[foldCode(string(wire.CodeOK))] = history.OutcomePosted
	for outcome, codes := range d.Outcomes {
		for _, code := range codes {
			r.codes[foldCode(code)] = outcome
		}
	}
	return r
}

// skip accounts for a line that is not used.
func (r *reader) skip(line int, text, why string, damaged bool) {
	nth := r.file.Unmatched + 1
	if damaged {
		r.file.Damaged = append(r.file.Damaged, int32(line))
		nth = len(r.file.Damaged)
	} else {
		r.file.Unmatched++
	}
	if nth <= maxSamples {
		r.file.Samples = append(r.file.Samples, Sample{line, strings.ToValidUTF8(strings.Clone(text[:min(len(text), sampleBytes)]), ""), why, damaged})
	}
}

func (r *reader) eventOf(name string) (Event, bool) {
	const spellings = 1000
	event, known := r.events[name]
	if !known {
		if event, known = r.events[fold(name)]; known && len(r.events) < spellings {
			r.events[strings.Clone(name)] = event
		}
	}
	return event, known
}

// take accounts for one row. text gives the line for a sample. An error ends the import.
func (r *reader) take(line int, values *row, text func() string) error {
	for c, value := range values {
		if value != "" {
			values[c] = clean(value)
		}
	}
	name := cmp.Or(values[colEvent], values[colMessage])
	if len(r.dialect.Lines) == 0 {
		name = cmp.Or(r.dialect.Event, name)
	}
	event, known := r.eventOf(name)
	switch side, _, _ := strings.Cut(name, "."); {
	case !known && slices.Contains([]string{"channel", "relay", "core"}, strings.ToLower(side)):
		r.skip(line, text(), "the event is not one that indoubt knows; a map's `events` can rename or ignore it", true)
	case name == hubDropped:
		r.skip(line, text(), "the hub dropped log lines here", true)
	case !known:
		r.skip(line, text(), "it names no known event", false)
	case event == 0, refusedByHub(values):
		r.file.Routine++
	default:
		for _, c := range []column{colKey, colFrom, colTo} {
			if v := values[c]; strings.Contains(v, "+") && scientific.MatchString(v) {
				return fmt.Errorf("%s:%d: a spreadsheet has rounded the %s to %s; export that column as text", r.file.Name, line, columnNames()[c], v)
			}
		}
		if err := r.record(line, event, values); err != nil {
			r.skip(line, text(), err.Error(), true)
		} else if event == RelayReceived && values[colMessage] == hubReceived && !r.file.Hub {
			r.file.Hub, r.file.Promised = true, hubFeatures()
		}
	}
	return r.set.checkSize()
}

func (r *reader) record(line int, event Event, values *row) error {
	rec := Record{Said: Said{Event: event}, Line: int32(line), File: r.number}
	var known bool
	if rec.Lookup, known = parseOp(values[colOp]); !known {
		return errors.New("the op is neither transfer nor lookup")
	}
	if values[colKey] == "" && event != RelayRestarted && event != CorePosted {
		return errors.New("it has no key")
	}
	when, currency := values[colTime], strings.ToUpper(values[colCurrency])
	if date := values[colDate]; date != "" && (when == "" || strings.IndexByte(when, ':') == 2 || strings.IndexByte(when, ':') == 1 || len(when) < 10) {
		when = strings.TrimSpace(date + " " + when)
	}
	later := pending{record: len(r.set.Records)}
	if err := r.setTime(&rec, when); errors.Is(err, errAmbiguous) {
		later.time = strings.Clone(when)
	} else if err != nil {
		return err
	}
	if err := r.setAmount(&rec, values[colAmount], currency); errors.Is(err, errAmbiguous) {
		later.amount = strings.Clone(values[colAmount])
	} else if err != nil {
		return err
	}
	if later.time != "" || later.amount != "" {
		r.pending = append(r.pending, later)
	}
	s := r.set
	rec.Key, rec.From, rec.To = s.word(whole(values[colKey])), s.word(account(values[colFrom])), s.word(account(values[colTo]))
	rec.Currency, rec.Memo = s.word(currency), s.word(values[colMemo])
	switch event {
	case CorePosted:
		rec.PostingID = s.word(values[colPostingID])
	case ChannelAnswered, RelayAnswered:
		r.setCode(&rec, cmp.Or(values[colCode], values[colStatus]))
	case RelayCallFailed, CoreReplied:
		rec.Trouble = troubleOf(values[colError], cmp.Or(values[colStatus], values[colCode]))
	}
	s.Records = append(s.Records, rec)
	return nil
}

func (r *reader) setTime(rec *Record, text string) (err error) {
	rec.At, rec.digits, err = r.clock.parse(text)
	rec.At += int64(r.dialect.Offset)
	return err
}

func (r *reader) setAmount(rec *Record, text, currency string) (err error) {
	if rec.Amount, rec.places, err = r.till.parse(text, currency); err == nil && r.dialect.Decimals != nil {
		err = rec.scale(*r.dialect.Decimals)
	}
	return err
}

func (r *reader) setCode(rec *Record, code string) {
	folded := foldCode(code)
	if code = strings.ToUpper(code); folded == "0" && len(r.dialect.Outcomes) == 0 {
		code = string(wire.CodeOK)
	}
	if outcome := cmp.Or(r.codes[folded], history.Outcome(wire.Code(code).Outcome())); outcome != "" {
		rec.Code = r.set.word(code)
		rec.setOutcome(outcome)
	}
}

// finish reads the values that were ambiguous, now that the whole file has been seen.
func (r *reader) finish() error {
	for _, p := range r.pending {
		rec := &r.set.Records[p.record]
		var err error
		if p.time != "" {
			if err = r.setTime(rec, p.time); errors.Is(err, errAmbiguous) {
				err = fmt.Errorf("the date in %q can be read in more than one order; write it as YYYY-MM-DD, or give --map a file with `logs: [{dates: %s}]` or `%s`", p.time, dayFirst, monthFirst)
			}
		}
		if p.amount != "" && err == nil {
			if err = r.setAmount(rec, p.amount, ""); errors.Is(err, errAmbiguous) {
				err = fmt.Errorf("the mark in the amount %q may part thousands or decimals; write plain digits, or give --map a file with `logs: [{decimal_mark: \".\"}]` or `\",\"`", p.amount)
			}
		}
		if err != nil {
			return fmt.Errorf("%s: %w", r.set.Place(rec), err)
		}
	}
	// Many loggers drop a time's trailing zeros, so a system's resolution is the finest that it shows.
	own, finest := r.set.Records[r.first:], [Core + 1]int8{minutesOnly, minutesOnly, minutesOnly}
	for i := range own {
		finest[own[i].Event.Side()] = max(finest[own[i].Event.Side()], own[i].digits)
	}
	for i := range own {
		own[i].digits = finest[own[i].Event.Side()]
	}
	r.file.zoneAssumed = r.clock.assumed
	return nil
}
