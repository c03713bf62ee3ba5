// Package attest signs and opens in-toto test-result statements in DSSE envelopes.
package attest

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/secure-systems-lab/go-securesystemslib/dsse"
)

// The type names of the in-toto attestation framework, version 1.
const (
	PayloadType   = "application/vnd.in-toto+json"
	StatementType = "https://in-toto.io/Statement/v1"
	PredicateType = "https://in-toto.io/attestation/test-result/v0.1"
)

// Statement says what a test run found about its subjects.
type Statement struct {
	Type          string     `json:"_type"`
	Subject       []Resource `json:"subject"`
	PredicateType string     `json:"predicateType"`
	Predicate     TestResult `json:"predicate"`
}

// Resource is a named thing and its digest.
type Resource struct {
	Name   string `json:"name"`
	Digest struct {
		SHA256 string `json:"sha256"`
	} `json:"digest"`
}

// Result is the outcome of a test run.
type Result string

// The results. Warned counts as passed, with a reservation.
const (
	Passed Result = "PASSED"
	Warned Result = "WARNED"
	Failed Result = "FAILED"
)

// TestResult is the test-result predicate.
type TestResult struct {
	Result        Result     `json:"result"`
	Configuration []Resource `json:"configuration"`
	URL           string     `json:"url,omitempty"`
	PassedTests   []string   `json:"passedTests,omitempty"`
	WarnedTests   []string   `json:"warnedTests,omitempty"`
	FailedTests   []string   `json:"failedTests,omitempty"`
}

// Digest returns "sha256:" and the hex digest of data.
func Digest(data []byte) string { return fmt.Sprintf("sha256:%x", sha256.Sum256(data)) }

// NewResource names a digest of the form that Digest returns.
func NewResource(name, digest string) Resource {
	r := Resource{Name: name}
	r.Digest.SHA256 = strings.TrimPrefix(digest, "sha256:")
	return r
}

// Sign returns the statement's envelope as one line of JSON.
func (k *Key) Sign(statement Statement) ([]byte, error) {
	payload, err := json.Marshal(statement)
	if err != nil {
		return nil, err
	}
	signature, err := k.signer.Sign(context.Background(), dsse.PAE(PayloadType, payload))
	if err != nil {
		return nil, fmt.Errorf("signing: %w", err)
	}
	return envelope(payload, signature)
}

// Open returns the statement of an envelope that this key signed.
func (k *Key) Open(data []byte) (Statement, error) {
	var sealed dsse.Envelope
	if err := json.Unmarshal(data, &sealed); err != nil || len(sealed.Signatures) == 0 {
		return Statement{}, errors.New("it is not a signed DSSE envelope")
	}
	// JSON and base64 both have several spellings of one value. Writing the envelope again
	// exposes those, and anything that did not decode, so that no byte can change unnoticed.
	payload, _ := sealed.DecodeB64Payload()
	signature, _ := base64.StdEncoding.DecodeString(sealed.Signatures[0].Sig)
	if again, err := envelope(payload, signature); err != nil || !bytes.Equal(again, data) {
		return Statement{}, errors.New("the envelope was changed after it was written")
	}
	if k.signer.Verify(context.Background(), dsse.PAE(PayloadType, payload), signature) != nil {
		return Statement{}, fmt.Errorf("the signature is not that of key %s", k.identity.Fingerprint)
	}
	var statement Statement
	err := json.Unmarshal(payload, &statement)
	return statement, err
}

// envelope leaves the optional key id empty. Every tool derives its own, and skips a signature
// whose id differs.
func envelope(payload, signature []byte) ([]byte, error) {
	data, err := json.Marshal(dsse.Envelope{
		PayloadType: PayloadType,
		Payload:     base64.StdEncoding.EncodeToString(payload),
		Signatures:  []dsse.Signature{{Sig: base64.StdEncoding.EncodeToString(signature)}},
	})
	return append(data, '\n'), err
}
