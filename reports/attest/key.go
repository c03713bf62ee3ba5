package attest

import (
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/secure-systems-lab/go-securesystemslib/dsse"
	"github.com/secure-systems-lab/go-securesystemslib/signerverifier"
)

// Key is an Ed25519, ECDSA or RSA key. One that was loaded as a private key can sign.
type Key struct {
	signer   dsse.SignerVerifier
	identity Identity
	private  bool
}

// Identity is the public half of a key.
type Identity struct {
	// Fingerprint is "sha256:" and the digest of the public key in DER form.
	Fingerprint string `json:"fingerprint"`
	PublicKey   string `json:"public_key"`
}

// Identity returns the key's public half.
func (k *Key) Identity() Identity { return k.identity }

// LoadPrivate reads a PEM key for signing.
func LoadPrivate(path string) (*Key, error) {
	key, err := LoadPublic(path)
	if err == nil && !key.private {
		return nil, fmt.Errorf("%s is a public key; signing needs the private one", path)
	}
	return key, err
}

// LoadPublic reads a PEM key for verifying.
func LoadPublic(path string) (*Key, error) {
	if path == "" {
		return nil, errors.New("the name of the key's file is empty")
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("reading the key: %w", err)
	}
	key, err := Parse(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return key, nil
}

// Parse reads a public or private key in PEM form.
func Parse(data []byte) (*Key, error) {
	block, rest := pem.Decode([]byte(strings.TrimPrefix(string(data), "\ufeff")))
	if block != nil && block.Type == "EC PARAMETERS" { // openssl ecparam writes these first
		block, _ = pem.Decode(rest)
	}
	switch {
	case block == nil:
		return nil, errors.New("not a PEM key; make one with: openssl genpkey -algorithm ed25519")
	case strings.HasPrefix(block.Type, "ENCRYPTED") || block.Headers["DEK-Info"] != "":
		return nil, errors.New("the key has a passphrase; write it out without one with: openssl pkey")
	}
	loaded, err := signerverifier.LoadKey(pem.EncodeToMemory(block))
	if err != nil {
		return nil, fmt.Errorf("its %q is not an Ed25519, ECDSA or RSA key as openssl writes them: %w", block.Type, err)
	}
	key := &Key{private: loaded.KeyVal.Private != ""}
	switch loaded.KeyType {
	case signerverifier.ED25519KeyType:
		key.signer, err = signerverifier.NewED25519SignerVerifierFromSSLibKey(loaded)
	case signerverifier.ECDSAKeyType:
		key.signer, err = signerverifier.NewECDSASignerVerifierFromSSLibKey(loaded)
	default:
		key.signer, err = signerverifier.NewRSAPSSSignerVerifierFromSSLibKey(loaded)
	}
	if err != nil {
		return nil, err
	}
	der, err := x509.MarshalPKIXPublicKey(key.signer.Public())
	if err != nil {
		return nil, err
	}
	key.identity = Identity{Digest(der), string(pem.EncodeToMemory(&pem.Block{Type: "PUBLIC KEY", Bytes: der}))}
	return key, nil
}
