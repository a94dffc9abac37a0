package artifact

import (
	"bytes"
	"crypto/ed25519"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"slices"

	"github.com/tutti/tutti/internal/config"
)

// The types of PEM block, as OpenSSL writes them.
const (
	privateBlock = "PRIVATE KEY"
	publicBlock  = "PUBLIC KEY"
)

// NewKey returns a new Ed25519 key pair as PEM.
func NewKey() (private, public []byte, err error) {
	pub, key, err := ed25519.GenerateKey(nil)
	if err != nil {
		return nil, nil, err
	}
	private, errPrivate := x509.MarshalPKCS8PrivateKey(key)
	public, errPublic := x509.MarshalPKIXPublicKey(pub)
	return pem.EncodeToMemory(&pem.Block{Type: privateBlock, Bytes: private}),
		pem.EncodeToMemory(&pem.Block{Type: publicBlock, Bytes: public}), errors.Join(errPrivate, errPublic)
}

// ReadSigningKey reads a private key.
func ReadSigningKey(file string) (ed25519.PrivateKey, error) {
	keys, err := readKeys[ed25519.PrivateKey](file, privateBlock, x509.ParsePKCS8PrivateKey)
	if err != nil {
		return nil, err
	}
	return keys[0], nil
}

// ReadTrust reads the public keys in files, each of which may hold several.
func ReadTrust(files []string) (trust Trust, err error) {
	for _, file := range files {
		keys, err := readKeys[ed25519.PublicKey](file, publicBlock, x509.ParsePKIXPublicKey)
		if err != nil {
			return nil, err
		}
		trust = append(trust, keys...)
	}
	return trust, nil
}

func readKeys[Key any](file, kind string, parse func([]byte) (any, error)) (keys []Key, err error) {
	text, err := config.ReadText(file)
	if err != nil {
		return nil, err
	}
	for block, rest := pem.Decode(bytes.TrimSpace(text)); block != nil; block, rest = pem.Decode(rest) {
		if block.Type != kind {
			return nil, fmt.Errorf("%s holds a %.40s, not a %s", file, block.Type, kind)
		}
		parsed, _ := parse(block.Bytes) // What does not parse is no key.
		key, ok := parsed.(Key)
		if !ok {
			return nil, fmt.Errorf("%s holds a key that is damaged, or not Ed25519; tutti keygen makes one", file)
		}
		keys = append(keys, key)
	}
	if keys == nil {
		return nil, fmt.Errorf("%s holds no %s in PEM; tutti keygen makes one", file, kind)
	}
	return keys, nil
}

// statement is what is signed. It is part of the daemon protocol.
func statement(executable Digest) []byte { return []byte("tutti executable " + executable.String()) }

// Sign vouches for an executable.
func Sign(key ed25519.PrivateKey, executable Digest) []byte {
	return ed25519.Sign(key, statement(executable))
}

// Trust is the keys whose executables a daemon runs.
type Trust []ed25519.PublicKey

// Check says why an executable of another build may not run, if it may not.
func (t Trust) Check(executable Digest, signature []byte) error {
	switch {
	case len(signature) == 0:
		return errors.New("the coordinator is of another build, and its executable is unsigned: give the coordinator --sign-key, and the daemon --trust")
	case len(t) == 0:
		return errors.New("the coordinator is of another build, and the daemon trusts no key: give it --trust")
	case !slices.ContainsFunc(t, func(key ed25519.PublicKey) bool { return ed25519.Verify(key, statement(executable), signature) }):
		return errors.New("the coordinator's executable is not signed by a key in the daemon's --trust")
	}
	return nil
}
