package partner_test

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"testing"

	"github.com/tutti/tutti/internal/config"
	"github.com/tutti/tutti/internal/wire/partner"
)

func writePEM(t *testing.T, kind string, der []byte) config.Path {
	t.Helper()
	file := filepath.Join(t.TempDir(), "file.pem")
	if err := os.WriteFile(file, pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der}), 0o600); err != nil {
		t.Fatal(err)
	}
	return config.Path(file)
}

func TestOnlyATrustedTargetSeesCredentials(t *testing.T) {
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Seen", fmt.Sprintf("%s,%s,%d", r.Header.Get("Authorization"), r.Header.Get("X-Key"), len(r.TLS.PeerCertificates)))
	}))
	server.TLS = &tls.Config{ClientAuth: tls.RequestClientCert}
	server.StartTLS()
	defer server.Close()
	key, err := x509.MarshalPKCS8PrivateKey(server.TLS.Certificates[0].PrivateKey)
	if err != nil {
		t.Fatal(err)
	}
	cert, pool := writePEM(t, "CERTIFICATE", server.Certificate().Raw), partner.NewPool(nil)
	defer pool.Close()
	shared := pool.Guarded(config.Partner{
		Auth:    &config.Credentials{Token: config.NewSecret("t")},
		Headers: config.Headers{"X-Key": config.NewSecret("k")},
		TLS:     &config.ClientTLS{CA: cert, Cert: cert, Key: writePEM(t, "PRIVATE KEY", key)},
	}, func(target *url.URL) bool { return target.Path == "/trusted" })
	session := shared.Session()
	defer session.Close()
	for _, c := range []*partner.Client{shared, session} {
		for _, step := range [][2]string{{"/trusted", "Bearer t,k,1"}, {"/other", ",,0"}} {
			target := &url.URL{Scheme: "https", Host: server.Listener.Addr().String(), Path: step[0]}
			response, err := c.Send(t.Context(), http.MethodGet, target, http.Header{}, nil)
			if err != nil {
				t.Fatal(err)
			}
			response.Body.Close()
			if got := response.Header.Get("Seen"); got != step[1] {
				t.Errorf("%s saw %q, want %q", step[0], got, step[1])
			}
		}
	}
}
