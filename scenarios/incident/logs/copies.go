package logs

import (
	"cmp"
	"slices"
	"sort"
	"time"
)

// Sort puts the records in order of time. That order does not depend on the order of a file's
// lines, except between lines that tell of the same event at the same instant.
func (s *Set) Sort() {
	// Sorting places, and moving each record once, is several times faster than sorting records.
	type place struct {
		at    int64
		index int32
	}
	order := make([]place, len(s.Records))
	for i := range order {
		order[i] = place{s.Records[i].At, int32(i)}
	}
	slices.SortFunc(order, func(a, b place) int {
		if a.at != b.at {
			return cmp.Compare(a.at, b.at)
		}
		return compare(&s.Records[a.index], &s.Records[b.index])
	})
	for start := range order {
		held, to := s.Records[start], int32(start)
		for order[to].index != int32(start) && order[to].index >= 0 {
			from := order[to].index
			s.Records[to], order[to].index, to = s.Records[from], -1, from
		}
		if order[to].index >= 0 {
			s.Records[to], order[to].index = held, -1
		}
	}
}

func compare(a, b *Record) int {
	if c := cmp.Or(cmp.Compare(a.Event, b.Event), cmp.Compare(a.Key, b.Key)); c != 0 {
		return c
	}
	return cmp.Or(compareOps(a, b), cmp.Compare(a.outcome, b.outcome), cmp.Compare(a.Code, b.Code), cmp.Compare(a.Amount, b.Amount),
		cmp.Compare(a.From, b.From), cmp.Compare(a.To, b.To), cmp.Compare(a.Currency, b.Currency), cmp.Compare(a.Memo, b.Memo),
		cmp.Compare(a.PostingID, b.PostingID), cmp.Compare(a.Trouble, b.Trouble), cmp.Compare(a.digits, b.digits),
		cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line))
}

func compareOps(a, b *Record) int {
	switch {
	case a.Lookup == b.Lookup:
		return 0
	case a.Lookup:
		return 1
	}
	return -1
}

// dropCopies sorts the records and drops those that only repeat another. Equal lines of one file
// are as many events, since a relay can call twice within a second, unless they are pasted.
func (s *Set) dropCopies() {
	s.Sort()
	s.dropPasted()
	var twins []twin
	kept := s.Records[:0]
	for rest := s.Records; len(rest) > 0; {
		equal := rest[:runOf(rest, func(a, b *Record) bool { return a.Said == b.Said && a.digits == b.digits })]
		rest = rest[len(equal):]
		most := fullestFile(equal)
		if first := &most[0]; first.Grain() <= time.Microsecond || first.PostingID != 0 {
			most = most[:1]
		}
		for _, r := range equal {
			s.Files[r.File].Copies++
			if r.File != most[0].File && r.Event == CorePosted && r.PostingID == 0 && r.Grain() >= time.Second {
				twins = append(twins, twin{r, [2]uint16{most[0].File, r.File}})
			}
		}
		s.Files[most[0].File].Copies -= len(most)
		s.Files[most[0].File].Read += len(most)
		kept = append(kept, most...)
	}
	s.Records = kept
	s.keepTwins(append(twins, s.dropCoarse()...))
}

// runOf counts the records at the start that are like the first.
func runOf(records []Record, alike func(a, b *Record) bool) int {
	n := 1
	for n < len(records) && alike(&records[0], &records[n]) {
		n++
	}
	return n
}

// fullestFile returns, of equal records, those of the file that has most of them.
func fullestFile(equal []Record) (most []Record) {
	for len(equal) > 0 {
		n := runOf(equal, func(a, b *Record) bool { return a.File == b.File })
		if n > len(most) {
			most = equal[:n]
		}
		equal = equal[n:]
	}
	return most
}

// dropPasted drops a stretch of a file that repeats an earlier stretch line for line, with its
// clock running back to do so. That is what joining overlapping files leaves.
func (s *Set) dropPasted() {
	type repeat struct {
		file           uint16
		distance, line int32
		index          int
	}
	var repeats []repeat
	for i := 0; i < len(s.Records); {
		// Of equal lines, those of the second half would be the copies of those of the first.
		n := runOf(s.Records[i:], func(a, b *Record) bool { return a.Said == b.Said && a.File == b.File })
		for half, j := (n+1)/2, i+(n+1)/2; j < i+n; j++ {
			r := &s.Records[j]
			repeats = append(repeats, repeat{r.File, r.Line - s.Records[j-half].Line, r.Line, j})
		}
		i += n
	}
	slices.SortFunc(repeats, func(a, b repeat) int {
		return cmp.Or(cmp.Compare(a.file, b.file), cmp.Compare(a.distance, b.distance), cmp.Compare(a.line, b.line))
	})
	// In a shuffled file, two lines or lines far apart can match by chance.
	const shortest, widest = 3, 200
	for len(repeats) > 0 {
		first, n := repeats[0], 1
		for n < len(repeats) && repeats[n].file == first.file && repeats[n].distance == first.distance &&
			repeats[n].line < min(first.line+first.distance, repeats[n-1].line+widest) {
			n++
		}
		if n >= shortest && s.Records[repeats[n-1].index].At != s.Records[first.index].At {
			for _, pasted := range repeats[:n] {
				s.Records[pasted.index].Event = 0
			}
			s.Files[first.file].Copies += n
		}
		repeats = repeats[n:]
	}
	s.Records = slices.DeleteFunc(s.Records, func(r Record) bool { return r.Event == 0 })
}

// twin is a posting that was dropped because another file has the same, to the second.
type twin struct {
	Record
	files [2]uint16
}

// keepTwins picks out the twins whose files are not copies of each other. A file that overlaps
// another adds nothing within the other's time, and the log of a second node does.
func (s *Set) keepTwins(twins []twin) {
	if len(twins) == 0 {
		return
	}
	times := make([][]int64, len(s.Files))
	for i := range s.Records {
		times[s.Records[i].File] = append(times[s.Records[i].File], s.Records[i].At)
	}
	for _, t := range twins {
		kept, own := times[t.files[0]], times[t.files[1]]
		if len(kept) == 0 { // a file with finer times has all its lines
			continue
		}
		after := sort.Search(len(own), func(i int) bool { return own[i] > kept[0] })
		if after < len(own) && own[after] < kept[len(kept)-1] {
			s.Twins = append(s.Twins, t.Record)
		}
	}
}
