package cli_test

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// selfSigned writes NAME.pem and NAME.key, for a server on loopback or a client.
func selfSigned(t *testing.T, dir, name string) (tls.Certificate, *x509.CertPool) {
	t.Helper()
	public, private, errKey := ed25519.GenerateKey(rand.Reader)
	template := &x509.Certificate{
		Subject: pkix.Name{CommonName: name}, NotAfter: time.Now().Add(time.Hour), IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)},
	}
	der, errCert := x509.CreateCertificate(rand.Reader, template, template, public, private)
	keyDER, errMarshal := x509.MarshalPKCS8PrivateKey(private)
	cert, key := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der}), pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: keyDER})
	pair, errPair := tls.X509KeyPair(cert, key)
	if err := errors.Join(errKey, errCert, errMarshal, errPair,
		os.WriteFile(filepath.Join(dir, name+".pem"), cert, 0o600), os.WriteFile(filepath.Join(dir, name+".key"), key, 0o600)); err != nil {
		t.Fatal(err)
	}
	pool := x509.NewCertPool()
	pool.AddCert(pair.Leaf)
	return pair, pool
}

func TestServesHTTPS(t *testing.T) {
	dir := t.TempDir()
	_, servers := selfSigned(t, dir, "engine")
	client, _ := selfSigned(t, dir, "client")
	s := serveProbe(t, dir, "tls: {cert: engine.pem, key: engine.key, client_ca: client.pem}")
	wsdl := func(base string, certificates ...tls.Certificate) string {
		transport := &http.Transport{TLSClientConfig: &tls.Config{RootCAs: servers, Certificates: certificates}}
		defer transport.CloseIdleConnections()
		r, err := (&http.Client{Transport: transport}).Get(base + probePath + "?wsdl")
		if err != nil {
			return err.Error()
		}
		defer r.Body.Close()
		text, _ := io.ReadAll(r.Body) // What came is checked.
		return string(text)
	}
	if text := wsdl(s.url, client); !strings.HasPrefix(s.url, "https://") || !strings.Contains(text, `location="`+s.url+probePath) {
		t.Errorf("at %s: %s", s.url, text)
	}
	for _, text := range []string{wsdl(s.url), wsdl(strings.Replace(s.url, "https", "http", 1))} {
		if strings.Contains(text, "portType") {
			t.Errorf("served without TLS or a client certificate: %s", text)
		}
	}
}

func TestCallsAPartnerWithAClientCertificate(t *testing.T) {
	dir := t.TempDir()
	own, _ := selfSigned(t, dir, "partner")
	_, clients := selfSigned(t, dir, "engine")
	partner := httptest.NewUnstartedServer(probePartner(func(_ int32, r *http.Request) string {
		return "hello " + r.TLS.PeerCertificates[0].Subject.CommonName
	}))
	partner.TLS = &tls.Config{Certificates: []tls.Certificate{own}, ClientCAs: clients, ClientAuth: tls.RequireAndVerifyClientCert}
	partner.Config.ErrorLog = log.New(io.Discard, "", 0)
	partner.StartTLS()
	defer partner.Close()
	call := func(settings string) response {
		return serveProbe(t, dir, partnerLink(partner.URL, settings), "--store", "memory").ask("call", 1, "")
	}
	call("tls: {ca: partner.pem, cert: engine.pem, key: engine.key}").want(t, 200, "hello engine")
	call("tls: {ca: partner.pem, cert: engine.pem, key: engine.key}, session: true").want(t, 200, "hello engine")
	call("tls: {ca: partner.pem}").want(t, 500, "partnerFailure")
	call("tls: {ca: engine.pem, cert: engine.pem, key: engine.key}").want(t, 500, "unknown authority")
}
