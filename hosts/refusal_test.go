package hosts_test

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"net"
	"strings"
	"testing"
	"time"
)

func TestBadInputIsRefusedAtOnce(t *testing.T) {
	t.Parallel()
	deployment := newPartner(t, loopback, nil).deployment(t, twoSteps, "")
	guarded, plain := startNATS(t, "another token", true), startNATS(t, token, false)
	taken := strings.TrimPrefix(plain, "nats://")
	for complaint, args := range map[string][]string{
		"the weights of the hosts sum to nothing": flags("--hosts", "h1=0,h2=0", "--hosts-listen", loopback),
		`the weight of host h1 is "most"`:         flags("--hosts", "h1=most", "--hosts-listen", loopback),
		"host h1 is named twice":                  flags("--hosts", "h1,h1", "--hosts-listen", loopback),
		"run needs --hosts":                       flags("--hosts-listen", loopback),
		"not both":                                flags("--hosts", "h1", "--hosts-listen", loopback, "--nats", plain),
		"host h9 did not join within 10ms":        flags("--hosts", "h9", "--hosts-listen", loopback, "--hosts-wait", "10ms"),
		"address already in use":                  flags("--hosts", "h1", "--hosts-listen", taken),
		"the token was refused":                   flags("--hosts", "h1", "--nats", guarded),
		"a NATS server with JetStream":            flags("--hosts", "h1", "--nats", plain),
	} {
		run(t, 1, deployment, args).wantEnd(1, complaint)
	}
	startDaemon(t, "h1", guarded).wantEnd(1, "the token was refused", "TUTTI_HOSTS_TOKEN")
	startDaemon(t, "my host", plain).wantEnd(1, "cannot name a host")
	cmd := daemonCommand(t, "h1", plain)
	cmd.Env = append(cmd.Env, "TUTTI_HOSTS_TOKEN=")
	launch(t, cmd).wantEnd(1, "set TUTTI_HOSTS_TOKEN")
}

// certify writes a certificate for loopback that is its own authority, and its key.
func certify(t *testing.T) (cert, key string) {
	private, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		t.Fatal(err)
	}
	template := &x509.Certificate{NotAfter: time.Now().Add(time.Hour), IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}}
	public, errCert := x509.CreateCertificate(rand.Reader, template, template, private.Public(), private)
	secret, errKey := x509.MarshalPKCS8PrivateKey(private)
	if errCert != nil || errKey != nil {
		t.Fatal(errCert, errKey)
	}
	dir := t.TempDir()
	return write(t, dir, "cert.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: public}))),
		write(t, dir, "key.pem", string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: secret})))
}

func TestTLS(t *testing.T) {
	t.Parallel()
	cert, key := certify(t)
	ownCert, ownKey := certify(t)
	p := newPartner(t, loopback, nil)
	coordinator := serve(t, p.deployment(t, twoSteps, ""), flags("--hosts", "h1", "--hosts-cert", cert, "--hosts-key", key, "--hosts-ca", ownCert))
	url := coordinator.natsURL()
	startDaemon(t, "h1", url, "--ca", ownCert).wantEnd(1, "certificate signed by unknown authority")
	startDaemon(t, "h1", url, "--ca", cert, "--cert", ownCert, "--key", ownKey)
	want(t, <-coordinator.ask(), ">x on h1, y on h1<")
}
