package config

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
)

// ServerTLS makes the engine serve HTTPS.
type ServerTLS struct {
	Cert     Path `yaml:"cert,required" doc:"A PEM file with the server's certificate and its chain. With it, only HTTPS is served."`
	Key      Path `yaml:"key,required" doc:"A PEM file with the certificate's private key."`
	ClientCA Path `yaml:"client_ca" doc:"A PEM file of authorities. With it, every client needs a certificate from one of them."`
}

// Load reads the files. It returns nil if none is named.
func (t *ServerTLS) Load() (*tls.Config, error) {
	if *t == (ServerTLS{}) {
		return nil, nil
	}
	certificates, errPair := keyPair(t.Cert, t.Key)
	clients, errPool := certPool(t.ClientCA)
	c := &tls.Config{Certificates: certificates, ClientCAs: clients}
	if clients != nil {
		c.ClientAuth = tls.RequireAndVerifyClientCert
	}
	return c, errors.Join(errPair, errPool)
}

// Check refuses files that cannot be used.
func (t *ServerTLS) Check() error {
	_, err := t.Load()
	return err
}

// ClientTLS is how the engine meets an HTTPS server.
type ClientTLS struct {
	CA   Path `yaml:"ca" doc:"A PEM file of the authorities to trust, in place of the system's."`
	Cert Path `yaml:"cert" doc:"A PEM file with a client certificate and its chain."`
	Key  Path `yaml:"key" doc:"A PEM file with the certificate's private key."`
}

// Load reads the files.
func (t *ClientTLS) Load() (*tls.Config, error) {
	certificates, errPair := keyPair(t.Cert, t.Key)
	roots, errPool := certPool(t.CA)
	return &tls.Config{Certificates: certificates, RootCAs: roots}, errors.Join(errPair, errPool)
}

// Check refuses files that cannot be used.
func (t *ClientTLS) Check() error {
	_, err := t.Load()
	return err
}

func keyPair(cert, key Path) ([]tls.Certificate, error) {
	switch {
	case cert == "" && key == "":
		return nil, nil
	case cert == "" || key == "":
		return nil, errors.New("cert and key go together")
	}
	certPEM, errCert := ReadText(string(cert))
	keyPEM, errKey := ReadText(string(key))
	if err := errors.Join(errCert, errKey); err != nil {
		return nil, err
	}
	pair, err := tls.X509KeyPair(certPEM, keyPEM)
	if err != nil {
		return nil, fmt.Errorf("%s and %s: %w", cert, key, err)
	}
	return []tls.Certificate{pair}, nil
}

func certPool(file Path) (*x509.CertPool, error) {
	if file == "" {
		return nil, nil
	}
	pem, err := ReadText(string(file))
	if err != nil {
		return nil, err
	}
	pool := x509.NewCertPool()
	if !pool.AppendCertsFromPEM(pem) {
		return nil, fmt.Errorf("%s holds no PEM certificate", file)
	}
	return pool, nil
}
