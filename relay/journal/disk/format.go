package disk

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"time"

	"github.com/cockroachdb/pebble/v2"

	"github.com/indoubt/indoubt/relay/journal"
	"github.com/indoubt/indoubt/relay/wire"
)

// Format 1. Later releases must still read it; testdata holds a sample.
const (
	format     = "1"
	formatKey  = "format"
	horizonKey = "horizon"
	// entryPrefix and a transfer's key hold its entry.
	entryPrefix = 't'
	// doubtPrefix and a transfer's key exist while it is in doubt.
	doubtPrefix = 'd'
)

func storedKey(prefix byte, key string) []byte {
	return append(append(make([]byte, 0, 1+len(key)), prefix), key...)
}

// value returns nil for a key that is absent.
func value(r pebble.Reader, key []byte) ([]byte, error) {
	stored, closer, err := r.Get(key)
	if errors.Is(err, pebble.ErrNotFound) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	return bytes.Clone(stored), closer.Close()
}

// entry returns the zero Entry for a key that is absent.
func entry(r pebble.Reader, key string) (journal.Entry, error) {
	stored, err := value(r, storedKey(entryPrefix, key))
	if stored == nil {
		return journal.Entry{}, err
	}
	return parseEntry(key, stored)
}

// appendEntry writes the digest, five varints, and four strings that each follow their length.
func appendEntry(dst []byte, e journal.Entry) []byte {
	dst = append(dst, e.Details[:]...)
	for _, n := range [...]int64{
		int64(e.Attempt), e.Deadline.UnixMicro(), e.ChangedAt.UnixMicro(), e.Receipt.PostedAt.UnixMicro(), e.Receipt.Balance,
	} {
		dst = binary.AppendVarint(dst, n)
	}
	for _, s := range [...]string{string(e.State), string(e.Code), e.Target, e.Receipt.TransactionID} {
		dst = append(binary.AppendUvarint(dst, uint64(len(s))), s...)
	}
	return dst
}

func parseEntry(key string, stored []byte) (journal.Entry, error) {
	damaged := func() (journal.Entry, error) { return journal.Entry{}, fmt.Errorf("the entry of %s is damaged", key) }
	var details journal.Digest
	stored = stored[copy(details[:], stored):]
	var numbers [5]int64
	for i := range numbers {
		n, size := binary.Varint(stored)
		if size <= 0 {
			return damaged()
		}
		numbers[i], stored = n, stored[size:]
	}
	var texts [4]string
	for i := range texts {
		n, size := binary.Uvarint(stored)
		if size <= 0 || n > uint64(len(stored)-size) {
			return damaged()
		}
		texts[i], stored = string(stored[size:][:n]), stored[size:][n:]
	}
	at := func(micros int64) time.Time { return time.UnixMicro(micros).UTC() }
	return journal.Entry{
		Key: key, State: journal.State(texts[0]), Attempt: int(numbers[0]), Details: details, Target: texts[2],
		Deadline: at(numbers[1]), Code: wire.Code(texts[1]), ChangedAt: at(numbers[2]),
		Receipt: wire.Receipt{TransactionID: texts[3], Balance: numbers[4], PostedAt: at(numbers[3])},
	}, nil
}
