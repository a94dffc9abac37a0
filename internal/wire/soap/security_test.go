package soap_test

import (
	"context"
	"crypto/sha1"
	"encoding/base64"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tutti/tutti/internal/config"
	"github.com/tutti/tutti/internal/value"
	"github.com/tutti/tutti/internal/wire/auth"
	"github.com/tutti/tutti/internal/wire/soap"
)

func security(content string) string {
	const oasis = "http://docs.oasis-open.org/wss/2004/01/oasis-200401-wss-wssecurity-"
	return `<Security xmlns="` + oasis + `secext-1.0.xsd" xmlns:u="` + oasis + `utility-1.0.xsd" e:mustUnderstand="1">` + content + `</Security>`
}

func usernameToken(user, content string) string {
	return `<UsernameToken><Username>` + user + `</Username>` + content + `</UsernameToken>`
}

// withSecret fills in a header as a client would that knows one secret.
func withSecret(header, secret string, nonce []byte, at time.Time) string {
	created := at.UTC().Format(time.RFC3339)
	sum := sha1.Sum(slices.Concat(nonce, []byte(created+secret)))
	return envelope(ns11, strings.NewReplacer("$password", secret, "$created", created,
		"$nonce", base64.StdEncoding.EncodeToString(nonce), "$digest", base64.StdEncoding.EncodeToString(sum[:])).Replace(header), order)
}

// FuzzUsernameToken sends one header with each of several secrets. Those, and the
// time, are filled in late, so that no input holds a secret and no seed goes stale.
func FuzzUsernameToken(f *testing.F) {
	const (
		ofAda, ofEve, tokenOfBob = "kV9qTz4LxW2mRb7c", "Hn3sYd8JpF6gUe1w", "Qa5oZi0CtM7vXr2k"

		text   = `<Password Type="urn:profile#PasswordText">$password</Password>`
		digest = `<Password Type="wsse:PasswordDigest">$digest</Password><Nonce>$nonce</Nonce><u:Created>$created</u:Created>`
	)
	nonce := []byte("once")
	right := []string{
		security(usernameToken("ada", text)),
		security(usernameToken("ada", digest)),
		security(`<u:Timestamp><u:Expires>$created</u:Expires></u:Timestamp>` + usernameToken("ada", `<Password>$password</Password>`)),
		security(usernameToken("ada", digest)) + security(usernameToken("eve", text)),
	}
	for _, header := range append(slices.Clip(right), "", security(usernameToken("bob", text)), security(usernameToken("bob", digest)),
		security(usernameToken("nobody", digest)), security(usernameToken("ada", "")+usernameToken("eve", text)+"<Signature/>")) {
		f.Add(header, nonce)
	}
	shop, users := newShop(f), map[string]config.User{
		"ada": {Password: config.NewSecret(ofAda)},
		"eve": {Password: config.NewSecret(ofEve)},
		"bob": {Token: config.NewSecret(tokenOfBob)},
	}
	f.Fuzz(func(t *testing.T, header string, nonce []byte) {
		send, now := guarded(shop, auth.NewUsers(users)), time.Now()
		for _, c := range []struct{ secret, owner string }{{ofEve, "eve"}, {tokenOfBob, ""}, {"", ""}} {
			if user, admitted := send(withSecret(header, c.secret, nonce, now)); admitted && (c.owner == "" || user != c.owner) {
				t.Errorf("the secret %q admits %q", c.secret, user)
			}
		}
		request := withSecret(header, ofAda, nonce, now)
		user, admitted := send(request)
		if admitted && user != "ada" || !admitted && len(nonce) > 0 && slices.Contains(right, header) {
			t.Errorf("with ada's password, admitted is %v, as %q", admitted, user)
		}
		if !admitted || strings.Contains(header, "$password") {
			return
		}
		if _, again := send(request); again {
			t.Error("a digest is admitted twice")
		}
		if _, stale := send(withSecret(header, ofAda, nonce, now.Add(-2*config.DigestAge))); stale {
			t.Error("a stale digest is admitted")
		}
	})
}

// guarded returns a function that posts a request to a process open to all the users.
func guarded(s *shop, users *auth.Users) func(request string) (user string, admitted bool) {
	var user string
	var admitted bool
	server := s.server(func(ctx context.Context, r soap.Request) (_ *value.Message, err error) {
		if user, err = auth.Admit(ctx, nil); err != nil {
			return nil, err
		}
		admitted = true
		return answer(ctx, r)
	}, soap.ServerOptions{Users: users})
	front := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		server.ServeHTTP(w, r.WithContext(users.Recognise(r).Context(r.Context())))
	})
	return func(request string) (string, bool) {
		user, admitted = "", false
		post(front, request)
		return user, admitted
	}
}
