package logs_test

import (
	"bytes"
	"compress/gzip"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"golang.org/x/text/encoding/korean"
	"golang.org/x/text/encoding/unicode"

	"github.com/indoubt/indoubt/relay"
	"github.com/indoubt/indoubt/scenarios/incident/logs"
)

// read reads one log under a map's single entry, which may be empty.
func read(t testing.TB, name, text, entry string) (*logs.Set, error) {
	dir := t.TempDir()
	save := func(name, text string) string {
		NewWithT(t).Expect(os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600)).To(Succeed())
		return filepath.Join(dir, name)
	}
	m, err := logs.LoadMap(save("map.yaml", "logs:\n  - {"+entry+"}\n"))
	if err != nil {
		return nil, err
	}
	return logs.Read(context.Background(), []string{save(name, text)}, m)
}

func said(set *logs.Set) (lines []string) {
	for _, r := range set.Records {
		lines = append(lines, strings.Join(strings.Fields(fmt.Sprintln(time.Unix(0, r.At).UTC().Format("2006-01-02 15:04:05.999"),
			r.Event, set.Text(r.Key), set.Text(r.From), set.Text(r.To), r.Amount, r.Outcome())), " "))
	}
	return lines
}

const (
	head   = "time,event,key,from,to,amount,code\n"
	sent   = "2026-03-14T09:00:01Z,channel.sent,A,110,220,50000,\n"
	ended  = "2026-03-14T09:00:03Z,channel.answered,A,,,,0000\n"
	clean  = head + sent + ended
	asJSON = `{"time":"2026-03-14T09:00:01Z","event":"channel.sent","key":"A","from":110,"to":"220","amount":50000}
{"time":"2026-03-14T09:00:03Z","event":"channel.answered","key":"A","amount":null,"code":"0000"}
`
)

func TestExportsOfOneLogReadAlike(t *testing.T) {
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(clean, ",", "\t"))
	cp949, _ := korean.EUCKR.NewEncoder().String(strings.Replace(clean, "time", "시각", 1))
	var packed bytes.Buffer
	zip := gzip.NewWriter(&packed)
	_, _ = zip.Write([]byte(clean))
	_ = zip.Close()
	replace := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(clean) }
	for name, c := range map[string][2]string{
		"clean":                {clean},
		"semicolons":           {"sep=;\n" + replace(",", ";")},
		"bars and spaces":      {replace(",", " | ")},
		"BOM and CRLF":         {"\ufeff" + replace("\n", "\r\n")},
		"CR":                   {replace("\n", "\r")},
		"UTF-16":               {utf16},
		"CP949":                {cp949, "charset: cp949, fields: {time: 시각}"},
		"packed.gz":            {packed.String()},
		"capitals":             {strings.ToUpper(clean)},
		"other headings":       {replace("time,", `" Time Stamp ",`, ",from,to,", ",From Account,to_account,", "channel.sent", "Channel Sent")},
		"title, empty rows":    {"Export of 14 March,,\n\n" + head + ",,,,,,\n" + ended + "\n" + head + sent + "Total,,,,,50000,\n"},
		"spreadsheet":          {replace("0000\n", "0\n", ",110,", `,"=""1-10""",`, "50000,", `"50,000",`, ",,,,", ",-,NULL,N/A,")},
		"floats and padding":   {replace(",110,220,", `,110.0,"2,20",`, ",A,", ",A\x00,")},
		"line break in a cell": {replace("code\n", "code,memo\n", "50000,", "50000,,\"Rent,\nMay\"")},
		"date and time":        {replace("time,", "date,time,", "14T", "14,")},
		"JSON":                 {asJSON},
		"JSON array":           {"[\n" + strings.Replace(asJSON, "}\n", "},\n", 1) + "]\n"},
		"JSON, banner":         {"core banking listens on 127.0.0.1:8080\n" + strings.ToUpper(strings.ReplaceAll(asJSON, "null", `""`))},
		"JSON, nested":         {strings.ReplaceAll(asJSON, `"key":"A"`, `"req":{"id":"A"},"key":"other"`), "fields: {key: req.id}"},
		"own words": {replace("channel.sent", "OUT", "channel.answered", "IN", ",0000", ",ok", "T09", " 18", "Z", ""),
			"zone: Asia/Seoul, events: {OUT: channel.sent, IN: channel.answered}, outcomes: {posted: OK}"},
		"NAME.CSV": {replace(",key,", ",ref,"), "files: name.*, fields: {key: ref}"},
		"text": {"Mar 14 09:00:00 > A 110 220 500.00\nnoise\nMar 14 09:00:02 < A 0000\n", `year: 2026, offset: 1s, decimals: 2, lines: [
			{event: channel.sent, match: '^(?P<time>.*) > (?P<key>\w+) (?P<from>\d+) (?P<to>\d+) (?P<amount>\S+)'},
			{event: channel.answered, match: '^(?P<time>.*) < (?P<key>\w+) (?P<code>\w+)'}]`},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			set, err := read(t, name, c[0], strings.ReplaceAll(c[1], "\n\t\t\t", " "))
			g.Expect(err).NotTo(HaveOccurred())
			g.Expect(said(set)).To(Equal([]string{"2026-03-14 09:00:01 channel.sent A 110 220 50000", "2026-03-14 09:00:03 channel.answered A 0 posted"}))
			g.Expect(set.Files[0].Damaged).To(BeEmpty())
		})
	}
}

func TestSpellingsOfATime(t *testing.T) {
	for text, entry := range map[string]string{
		"2026-03-14T21:05:09.250Z": "", "2026-03-15 06:05:09,250 +0900": "", "2026/3/14 21:05:09.25": "", "14.03.2026 21:05:09.25": "",
		"3/14/2026 9:05:09.25 PM": "", "14/03/2026 21:05:09.25": "", "14-Mar-26 21:05:09.25": "", "March 14th, 2026 at 9:05:09.25 p.m.": "",
		"[14/Mar/2026:22:05:09.25 +0100]": "", "Sat, 14 Mar 2026 21:05:09.25 GMT": "", "Sat Mar 14 21:05:09.25 UTC 2026": "",
		"2026. 3. 14. 21:05:09.25": "", "2026년 3월 14일 21:05:09.25": "", "20260314210509250": "", "20260314T210509.25Z": "",
		"1773522309.25": "", "1773522309250": "", "1773522309250000000": "", "2026-03-14 16:05:09.25-05": "",
		"2026-03-15 06:05:09.25 KST": "zone: Asia/Seoul", "26|14|03 21.05.09.250": "time: YY|DD|MM hh.mm.ss.SSS",
		"03/14/26 21:05:09.25": "dates: month_first",
	} {
		set, err := read(t, "a", "time;event;key\n"+text+";core.posted;A\n", entry)
		if err != nil || said(set)[0] != "2026-03-14 21:05:09.25 core.posted A 0" {
			t.Errorf("%s: %v %+v", text, err, set)
		}
	}
}

func TestSpellingsOfAnAmount(t *testing.T) {
	for text, want := range map[string]int64{
		"000050000": 50000, "50000.00": 50000, "50 000": 50000, "50\u00a0000,00": 50000, "50'000": 50000, "1,234,567": 1234567, "1.234.567": 1234567,
		"12,34,567": 1234567, "₩1,234,567": 1234567, "50000 KRW": 50000, "50000원": 50000, "$1,234.56": 123456, "1.234,56 €": 123456, "0.1": 10,
		"(12.30)": -1230, "12.30-": -1230, "0.125": 125, "9007199254740993": 9007199254740993, "90071992547409.93": 9007199254740993,
	} {
		set, err := read(t, "a", "time;event;key;amount\n1773522309;core.posted;A;"+text+"\n", "")
		if err != nil || set.Records[0].Amount != want {
			t.Errorf("%s: %v %+v", text, err, set)
		}
	}
}

func TestALaterLineSettlesAnAmbiguousValue(t *testing.T) {
	g := NewWithT(t)
	set, err := read(t, "a", "time;event;key;amount\n01/02/2026 09:00;core.posted;A;1.234\n13/02/2026 09:00;core.posted;B;1.234.567\n", "")
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(said(set)[0]).To(Equal("2026-02-01 09:00:00 core.posted A 1234"))
}

func TestRefusalsNameTheLineAndTheFix(t *testing.T) {
	for _, c := range []struct{ text, entry, want string }{
		{head + "01/02/2024 09:00:00,core.posted,A\n", "", `a:2: the date in "01/02/2024 09:00:00" .* day_first`},
		{clean + "1773522309,core.posted,A,1,2,1.234\n", "", `a:4: .*"1.234".*decimal_mark`},
		{clean + "1773522309,core.posted,A,1.10023E+13,2,5\n", "", `a:4: a spreadsheet has rounded the from`},
		{head + `1773522309,core.posted,"A` + "\n" + sent, "", `a:2: a quote is not closed`},
		{"time,event,key,memo\n1773522309,core.posted,A,\"Rent\n1773522310,core.posted,A,\n1773522311,core.posted,B,TV 55\"\n", "", `a:2: a quote is not closed`},
		{clean + `1773522309,core.posted,"` + strings.Repeat("a long memo\n", logs.MaxLineBytes/5) + "\"\n", "", `a:4: a quote is not closed`},
		{`{"time":1773522309,"event":"core.posted","a":` + strings.Repeat("[", 10_000) + strings.Repeat("]", 10_000) + "}", "", `a:1: .* not a whole JSON object`},
		{clean + strings.Repeat("\n", 3*logs.MaxLineBytes) + sent, "", `a:3: no row ends in the 2 MiB`},
		{clean + strings.Repeat("x", logs.MaxLineBytes+1), "", `a:4: the line is longer than 1 MiB`},
		{"time,event,key,guid\n", "", `a:1: two columns give the key`},
		{clean, "fields: {key: ref}", `a:1: the header has no column "ref"`},
		{head + "09:00:01,core.posted,A\n", "", `a:2: no line of the file could be read; here, the time`},
		{head + "2026-03-14 오후 3:00:01,core.posted,A\n", "", `a:2: no line`},
		{head + "2026-02-30 09:00:01,core.posted,A\n", "", `a:2: no line`},
		{head + "2026-03-14 09:00:01 CST,core.posted,A\n", "", "give `zone`"},
		{head + "1773522309,core.posted,A,1,2,\"1,2,3\"\n", "", `the amount is not a number`},
		{"", "", "the file is empty"},
		{head, "", "no line about a transfer"},
		{"some words\n", "", "describe it with --map"},
		{"[\n  {\n    \"time\": 1\n  }\n]", "", "jq -c"},
		{"PK\x03\x04\x00\x00", "", "it is not text"},
		{clean, "zone: Mars/Base", `map.yaml:2:\d+: "Mars/Base" is not a zone`},
		{clean, "time: hh:mm:ss", `map.yaml:2:\d+: .* not a pattern with a date`},
		{clean, "events: {a: core.postd}", `map.yaml:2:\d+: unknown event .*core.posted`},
		{clean, "lines: [{event: core.posted, match: '(?P<time>.*) (?P<amout>.*)'}]", `unknown group "amout"`},
		{clean, "lines: [{event: core.posted, match: 'x'}]", `needs a group`},
		{clean, "outcomes: {posted: ok, failed: OK}", `already listed`},
	} {
		_, err := read(t, "a", c.text, c.entry)
		NewWithT(t).Expect(err).To(MatchError(MatchRegexp(c.want)))
	}
}

func TestEveryLineIsAccountedFor(t *testing.T) {
	g := NewWithT(t)
	set, err := read(t, "a", "title\n"+clean+strings.Repeat("1773522309,gc,\n", 9)+"1773522309,core.postd,A\n1773522309,core.posted,A,1,2,50,000,x\n1773522309,channel.sent\n", "")
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(set.Files[0]).To(And(HaveField("Read", 2), HaveField("Routine", 1), HaveField("Unmatched", 10),
		HaveField("Damaged", []int32{14, 15, 16}), HaveField("Samples", HaveLen(8))))
}

func TestTheHubsMessagesAreKnown(t *testing.T) {
	g, text := NewWithT(t), ""
	for _, message := range []string{relay.LogStarted, relay.LogReceived, relay.LogCalled, relay.LogAnswered, relay.LogSettled, "log.dropped"} {
		text += fmt.Sprintf(`{"time":"2026-03-14T09:00:01Z","msg":%q,"key":"A","op":"transfer","code":"E901"}`+"\n", message)
	}
	set, err := read(t, "hub.log", text, "")
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(set.Files[0]).To(And(HaveField("Hub", true), HaveField("Read", 4), HaveField("Routine", 1), HaveField("Damaged", []int32{6})))
}

func FuzzRead(f *testing.F) {
	for _, seed := range []string{clean, asJSON, "time;event;key;amount\n01/02/2026 9:00 PM;core.posted;A;(1.234,5)\n", "Mar 14 09:00:00 > A 5\n", `{"format":1,"run":{}}`} {
		f.Add(seed, false)
		f.Add(seed, true)
	}
	f.Fuzz(func(t *testing.T, text string, mapped bool) {
		entry := ""
		if mapped {
			entry = `year: 2026, decimals: 2, lines: [{event: core.posted, match: '^(?P<time>.*) > (?P<key>\S*) (?P<amount>.*)'}]`
		}
		set, err := read(t, "a", text, entry)
		if err != nil {
			return
		}
		g := NewWithT(t)
		g.Expect(set.Records).To(And(Not(BeEmpty()), HaveLen(set.Files[0].Read)))
		for i, r := range set.Records[1:] {
			g.Expect(r.At).To(BeNumerically(">=", set.Records[i].At))
		}
	})
}
