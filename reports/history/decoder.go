package history

import (
	"reflect"
	"slices"
)

// decoder reads the facts of one name. It has a value to read into, so each goroutine needs its own.
type decoder struct {
	zero Fact
	// decode has fill set the fields of a fact, and returns that fact.
	decode func(fill func(into any) error) (Fact, error)
}

func decoderOf[F Fact]() decoder {
	var zero, scratch F
	return decoder{zero, func(fill func(any) error) (Fact, error) {
		scratch = zero
		err := fill(&scratch)
		return scratch, err
	}}
}

func decoders() []decoder { return slices.Concat(worldFacts(), relayFacts(), ingestFacts()) }

// Facts returns the zero value of every kind of fact.
func Facts() []Fact {
	var facts []Fact
	for _, d := range decoders() {
		facts = append(facts, d.zero)
	}
	return facts
}

// pool keeps one copy of strings that facts repeat, such as keys and accounts.
type pool map[string]string

// share replaces the strings in a struct with the pool's.
func (p pool) share(v reflect.Value) {
	for i := range v.NumField() {
		switch field := reflect.Indirect(v.Field(i)); {
		case !field.CanSet():
		case field.Kind() == reflect.Struct:
			p.share(field)
		case field.Kind() == reflect.String && field.Len() > 0:
			if kept, ok := p[field.String()]; ok {
				field.SetString(kept)
			} else {
				p[field.String()] = field.String()
			}
		}
	}
}
