package history

import (
	"encoding/json"
	"slices"
)

// decoder reads the facts of one name.
type decoder struct {
	event  string
	decode func(data []byte) (Fact, error)
}

func decoderOf[F Fact]() decoder {
	var zero F
	return decoder{zero.Event(), func(data []byte) (Fact, error) {
		var fact F
		err := json.Unmarshal(data, &fact)
		return fact, err
	}}
}

func decoders() []decoder { return slices.Concat(worldFacts(), relayFacts(), ingestFacts()) }

// Facts returns the zero value of every kind of fact.
func Facts() []Fact {
	var facts []Fact
	for _, d := range decoders() {
		fact, _ := d.decode([]byte("{}"))
		facts = append(facts, fact)
	}
	return facts
}
