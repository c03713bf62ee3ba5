package attest

import (
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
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
	if err != nil {
		return nil, err
	}
	if !key.private {
		return nil, fmt.Errorf("%s is a public key; signing needs the private one", path)
	}
	// A short RSA key loads and cannot sign. Finding that out after the run would cost its report.
	if _, err := key.Sign(Statement{}); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return key, nil
}

// LoadPublic reads a PEM key for verifying.
func LoadPublic(path string) (*Key, error) {
	if path == "" {
		return nil, errors.New("the name of the key's file is empty")
	}
	data, err := readStart(path)
	if err != nil {
		return nil, fmt.Errorf("reading the key: %w", err)
	}
	key, err := Parse(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return key, nil
}

// maxKeyBytes is several times the size of the largest RSA key in use.
const maxKeyBytes = 64 << 10

// readStart reads no more of a file than shows it to be too large, since a pipe need not end.
func readStart(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	data, err := io.ReadAll(io.LimitReader(file, maxKeyBytes+1))
	return data, errors.Join(err, file.Close())
}

// Parse reads a public or private key in PEM form.
func Parse(data []byte) (*Key, error) {
	if len(data) > maxKeyBytes {
		return nil, fmt.Errorf("not a key: it is larger than %d KiB", maxKeyBytes>>10)
	}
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
