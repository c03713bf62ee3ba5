package taps

import "encoding/binary"

// maxMessage is the largest message that a tap holds. After a larger one it finds no more points
// on that connection, which is also what becomes of TLS.
const maxMessage = 128 << 20

// frames gathers one direction's chunks into messages that have a 32-bit length.
type frames struct {
	pending []byte
	lost    bool
}

func (f *frames) add(chunk []byte) {
	if !f.lost {
		f.pending = append(f.pending, chunk...)
	}
}

// next returns a whole message, or nil. Its length stands at lengthAt, and leaves out the first
// uncounted bytes of the message.
func (f *frames) next(lengthAt, uncounted int) []byte {
	if len(f.pending) < lengthAt+4 {
		return nil
	}
	size := uncounted + int(binary.BigEndian.Uint32(f.pending[lengthAt:]))
	if size < lengthAt+4 || size > maxMessage {
		f.pending, f.lost = nil, true
	}
	if size > len(f.pending) || f.lost {
		return nil
	}
	message := f.pending[:size]
	f.pending = f.pending[size:]
	return message
}
