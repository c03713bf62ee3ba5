package logs

import (
	"cmp"
	"math/bits"
	"slices"
	"time"
)

// compareGist orders lines by what survives a spreadsheet, which may spoil a memo or lose a column.
func compareGist(a, b *Record) int {
	if c := cmp.Or(cmp.Compare(a.Key, b.Key), cmp.Compare(a.Event, b.Event)); c != 0 {
		return c
	}
	return cmp.Or(compareOps(a, b), cmp.Compare(a.outcome, b.outcome), cmp.Compare(a.Amount, b.Amount),
		cmp.Compare(a.From, b.From), cmp.Compare(a.To, b.To))
}

// dropCoarse drops each line that another file has with a finer time, and returns the twins among
// them. The records are in order of time.
func (s *Set) dropCoarse() (twins []twin) {
	var grains [ChannelAnswered + 1]uint16
	for i := range s.Records {
		grains[s.Records[i].Event] |= 1 << (s.Records[i].digits - minutesOnly)
	}
	var mixed []*Record
	for i := range s.Records {
		if r := &s.Records[i]; bits.OnesCount16(grains[r.Event]) > 1 {
			mixed = append(mixed, r)
		}
	}
	slices.SortFunc(mixed, func(a, b *Record) int {
		return cmp.Or(compareGist(a, b), cmp.Compare(a.At, b.At), cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line))
	})
	for len(mixed) > 0 {
		n := 1
		for n < len(mixed) && compareGist(mixed[0], mixed[n]) == 0 {
			n++
		}
		for digits := int8(8); digits >= minutesOnly && n > 1; digits-- {
			twins = s.absorb(mixed[:n], digits, twins)
		}
		mixed = mixed[n:]
	}
	s.Records = slices.DeleteFunc(s.Records, func(r Record) bool { return r.Event == 0 })
	return twins
}

// absorb pairs the lines of one precision with finer ones, one to one, so that a posting that was
// really made twice stays two. A time may have been cut short or rounded.
func (s *Set) absorb(alike []*Record, digits int8, twins []twin) []twin {
	finer := alike
	for _, r := range alike {
		if r.digits != digits {
			continue
		}
		grain := int64(r.Grain())
		for len(finer) > 0 && (finer[0].digits <= digits || finer[0].Event == 0 || finer[0].At < r.At-grain/2) {
			finer = finer[1:]
		}
		if len(finer) == 0 {
			break
		}
		fine := finer[0]
		if fine.At >= r.At+grain || r.PostingID != 0 && fine.PostingID != 0 && r.PostingID != fine.PostingID {
			continue
		}
		if r.Event == CorePosted && (r.PostingID == 0 || fine.PostingID == 0) && r.Grain() >= time.Second {
			twins = append(twins, twin{*r, [2]uint16{fine.File, r.File}})
		}
		s.Files[r.File].Read--
		s.Files[r.File].Copies++
		r.Event, finer = 0, finer[1:]
	}
	return twins
}
