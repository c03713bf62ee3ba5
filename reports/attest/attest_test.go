package attest_test

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/indoubt/indoubt/fixtures/needs"
	"github.com/indoubt/indoubt/reports/attest"
)

func openssl(t *testing.T, args string) string {
	t.Helper()
	out, err := exec.Command(needs.Tool(t, "openssl"), strings.Fields(args)...).CombinedOutput()
	if err != nil {
		t.Fatalf("openssl %s: %v: %s", args, err, out)
	}
	return string(out)
}

// signed makes a key pair in the working folder, and returns an envelope and the public key.
func signed(t *testing.T, generate string) ([]byte, *attest.Key) {
	t.Helper()
	openssl(t, generate+" -out private.pem")
	openssl(t, "pkey -in private.pem -pubout -out public.pem")
	private, err := attest.LoadPrivate("private.pem")
	if err != nil {
		t.Fatal(err)
	}
	public, err := attest.LoadPublic("public.pem")
	if err != nil {
		t.Fatal(err)
	}
	envelope, err := private.Sign(attest.Statement{Type: attest.StatementType, Predicate: attest.TestResult{Result: attest.Passed}})
	if err != nil {
		t.Fatal(err)
	}
	return envelope, public
}

func TestOpenSSLMakesTheKeysAndAcceptsTheSignatures(t *testing.T) {
	t.Chdir(t.TempDir())
	for generate, verify := range map[string]string{
		"genpkey -algorithm ed25519":       "",
		"ecparam -genkey -name prime256v1": "-digest sha256",
		"genpkey -algorithm rsa":           "-digest sha256 -pkeyopt rsa_padding_mode:pss",
	} {
		data, public := signed(t, generate)
		if statement, err := public.Open(data); err != nil || statement.Predicate.Result != attest.Passed {
			t.Fatalf("%s: %+v, %v", generate, statement, err)
		}
		var envelope struct {
			PayloadType string
			Payload     []byte
			Signatures  []struct{ Sig []byte }
		}
		if err := json.Unmarshal(data, &envelope); err != nil {
			t.Fatal(err)
		}
		message := fmt.Appendf(nil, "DSSEv1 28 application/vnd.in-toto+json %d %s", len(envelope.Payload), envelope.Payload)
		if os.WriteFile("message", message, 0o666) != nil || os.WriteFile("signature", envelope.Signatures[0].Sig, 0o666) != nil {
			t.Fatal("cannot write to the temporary folder")
		}
		openssl(t, "pkeyutl -verify -pubin -inkey public.pem -rawin -in message -sigfile signature "+verify)
		openssl(t, "pkey -pubin -in public.pem -outform DER -out public.der")
		if want := "sha256:" + openssl(t, "dgst -sha256 -r public.der")[:64]; public.Identity().Fingerprint != want {
			t.Errorf("%s: the fingerprint is %s, want %s", generate, public.Identity().Fingerprint, want)
		}
	}
}

func TestNoByteOfAnEnvelopeCanChange(t *testing.T) {
	t.Chdir(t.TempDir())
	data, public := signed(t, "genpkey -algorithm ed25519")
	for at := range data {
		for _, bit := range []byte{1, 0x20} { // a spare bit of base64; the case of a JSON name
			data[at] ^= bit
			if _, err := public.Open(data); err == nil {
				t.Fatalf("accepted %s", data)
			}
			data[at] ^= bit
		}
	}
}

func TestABadKeyIsExplained(t *testing.T) {
	t.Chdir(t.TempDir())
	signed(t, "genpkey -algorithm ed25519")
	openssl(t, "pkey -in private.pem -aes256 -passout pass:example -out locked.pem")
	openssl(t, "pkey -in private.pem -outform DER -out binary.der")
	openssl(t, "genpkey -algorithm x25519 -out exchange.pem")
	openssl(t, "genpkey -algorithm rsa -pkeyopt rsa_keygen_bits:512 -out short.pem")
	openssl(t, "rand -out large.pem 65537")
	for file, want := range map[string]string{
		"public.pem": "is a public key", "locked.pem": "passphrase", "binary.der": "not a PEM key",
		"exchange.pem": "not an Ed25519, ECDSA or RSA key", "none.pem": "no such file", "": "is empty",
		"short.pem": "512-bit", "large.pem": "larger than 64 KiB",
	} {
		if _, err := attest.LoadPrivate(file); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", file, err, want)
		}
	}
}
