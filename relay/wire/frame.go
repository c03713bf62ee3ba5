package wire

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"
)

// framing finds messages in a stream by a length before each. It knows nothing of their content.
type framing struct {
	Length
	// A byte of the prefix holds one digit of this base.
	base int
	// most is the longest message.
	most int
}

const (
	lengthASCII        = "ascii"
	lengthBinary       = "binary"
	lengthLittleEndian = "little-endian"
	lengthBCD          = "bcd"
)

func newFraming(spec Length) (framing, error) {
	spec.Encoding = strings.ToLower(cmp.Or(spec.Encoding, lengthASCII))
	err := cmp.Or(
		choose(".length.encoding", spec.Encoding, lengthASCII, lengthBinary, lengthLittleEndian, lengthBCD),
		refuse(".length", "a length is from 1 to 10 bytes wide", setting{"width", spec.Width < 1 || spec.Width > 10}))
	if err != nil {
		return framing{}, err
	}
	f := framing{Length: spec, base: cmp.Or(map[string]int{lengthASCII: 10, lengthBCD: 100}[spec.Encoding], 256)}
	counts := 1
	for range f.Width {
		counts = min(counts*f.base, 2*maxMessage)
	}
	f.most = min(counts-1-f.counted(), maxMessage)
	return f, nil
}

// counted is how much of the count is the prefix itself.
func (f *framing) counted() int {
	if f.CountsItself {
		return f.Width
	}
	return 0
}

// place returns the index of the digit that is worth base^power.
func (f *framing) place(power int) int {
	if f.Encoding == lengthLittleEndian {
		return power
	}
	return f.Width - 1 - power
}

// open appends room for the prefix, which close fills in.
func (f *framing) open(dst []byte) []byte { return append(dst, make([]byte, f.Width)...) }

func (f *framing) close(frame []byte) error {
	size := len(frame) - f.Width
	if size > f.most {
		return fmt.Errorf("a message of %d bytes: %w", size, ErrInexpressible)
	}
	count := size + f.counted()
	for power := range f.Width {
		digit := byte(count % f.base)
		switch f.Encoding {
		case lengthASCII:
			digit += '0'
		case lengthBCD:
			digit = digit/10<<4 | digit%10
		}
		frame[f.place(power)], count = digit, count/f.base
	}
	return nil
}

func (f *framing) size(prefix []byte) (int, error) {
	count := 0
	for power := f.Width - 1; power >= 0; power-- {
		digit := int(prefix[f.place(power)])
		switch {
		case f.Encoding == lengthASCII:
			digit -= '0'
		case f.Encoding == lengthBCD && digit&15 > 9:
			digit = -1
		case f.Encoding == lengthBCD:
			digit = digit>>4*10 + digit&15
		}
		if digit < 0 || digit >= f.base {
			return 0, lostAt("length", fmt.Sprintf("%q is not a length of %d %s bytes", prefix, f.Width, f.Encoding))
		}
		count = min(count*f.base+digit, 2*maxMessage)
	}
	size := count - f.counted()
	if size < 0 || size > f.most {
		return 0, lostAt("length", fmt.Sprintf("%q does not count a message of 0 to %d bytes", prefix, f.most))
	}
	return size, nil
}

// read returns the next message, or with an error as much of it as came.
func (f *framing) read(r *bufio.Reader) (string, error) {
	prefix, err := r.Peek(f.Width)
	if err != nil {
		if len(prefix) == 0 {
			return "", err
		}
		return "", cut(err)
	}
	size, err := f.size(prefix)
	if err != nil {
		return string(prefix), err
	}
	_, _ = r.Discard(f.Width) // What was peeked cannot fail.
	// Memory follows the bytes that came, not those that were announced.
	var message strings.Builder
	for message.Len() < size && err == nil {
		var part []byte
		part, err = r.Peek(min(size-message.Len(), r.Size()))
		message.Write(part)
		_, _ = r.Discard(len(part))
	}
	return message.String(), cut(err)
}

// cut turns the end of the stream, inside a message, into an error.
func cut(err error) error {
	if errors.Is(err, io.EOF) {
		return io.ErrUnexpectedEOF
	}
	return err
}

func lostAt(field, reason string) error { return &Malformed{Field: field, Reason: reason, Lost: true} }
