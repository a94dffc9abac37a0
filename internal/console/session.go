package console

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/tutti/tutti/internal/config"
	"github.com/tutti/tutti/internal/wire/auth"
)

// SignInURL returns the link that signs a browser in to a page, such as "/", of the
// console of the engine at base.
func SignInURL(base, page, token string) string { return base + link(page, "token", token) }

// sessions are cookies that hold the time at which they expire, signed with a token.
// So the browser keeps no token, any node honours them, and a new token ends them all.
type sessions struct{ tokens auth.Tokens }

func sign(token, expires string) string {
	mac := hmac.New(sha256.New, []byte(token))
	mac.Write([]byte("console session until " + expires))
	return expires + "." + hex.EncodeToString(mac.Sum(nil))
}

// cookie is named after the port, as browsers share cookies among all those of a host.
func cookie(r *http.Request) *http.Cookie {
	return &http.Cookie{
		Name: "tutti-session" + (&url.URL{Host: r.Host}).Port(), Path: Prefix, HttpOnly: true, SameSite: http.SameSiteLaxMode,
		Secure: r.TLS != nil || r.Header.Get("X-Forwarded-Proto") == "https",
	}
}

// open reports false if the token is wrong.
func (s sessions) open(w http.ResponseWriter, r *http.Request, token string) bool {
	if token = strings.TrimSpace(token); s.tokens.Access(token) == auth.NoAccess {
		return false
	}
	c := cookie(r)
	c.Expires = time.Now().Add(config.SessionTTL)
	c.Value = sign(token, strconv.FormatInt(c.Expires.Unix(), 10))
	http.SetCookie(w, c)
	return true
}

func (s sessions) access(r *http.Request) auth.Access {
	c, err := r.Cookie(cookie(r).Name)
	if err != nil {
		return auth.NoAccess
	}
	expires, _, _ := strings.Cut(c.Value, ".")
	if until, err := strconv.ParseInt(expires, 10, 64); err != nil || time.Now().Unix() > until {
		return auth.NoAccess
	}
	for _, token := range [...]string{s.tokens.Full.Reveal(), s.tokens.ReadOnly.Reveal()} {
		if hmac.Equal([]byte(c.Value), []byte(sign(token, expires))) {
			return s.tokens.Access(token)
		}
	}
	return auth.NoAccess
}

// admit reports whether a request may go on, and answers it if not.
func (s *server) admit(w http.ResponseWriter, r *http.Request) bool {
	reads := r.Method != http.MethodPost
	switch query, access := r.URL.Query(), s.sessions.access(r); {
	case reads && query.Has("token"):
		token := query.Get("token")
		query.Del("token")
		s.signIn(w, r, token, (&url.URL{Path: r.URL.Path, RawQuery: query.Encode()}).RequestURI())
	case access == auth.NoAccess && reads:
		s.askForToken(w, r, r.URL.RequestURI(), "")
	case access == auth.NoAccess:
		s.askForToken(w, r, link("/"), "The session has ended. Sign in again.")
	case reads:
		return true
	case access == auth.ReadAccess:
		s.fail(w, r, &refusal{http.StatusForbidden, "the token is read-only"})
	default:
		if err := r.ParseForm(); err != nil {
			s.fail(w, r, invalid("the form cannot be read: "+err.Error()))
			return false
		}
		return true
	}
	return false
}

func (s *server) signIn(w http.ResponseWriter, r *http.Request, token, next string) {
	if to, err := url.Parse(next); err != nil || to.Host+to.Scheme != "" || !isPage(to.Path) {
		next = link("/")
	}
	if s.sessions.open(w, r, token) {
		http.Redirect(w, r, next, http.StatusSeeOther)
	} else {
		s.askForToken(w, r, next, "That is not this engine's token.")
	}
}

func (s *server) askForToken(w http.ResponseWriter, r *http.Request, next, notice string) {
	s.render(w, r, http.StatusUnauthorized, view{template: "signin", Title: "Sign in", Data: next, Notice: notice, Alarming: true})
}

func (s *server) sessionRoutes() {
	s.mux.HandleFunc("POST "+link("/signin"), func(w http.ResponseWriter, r *http.Request) {
		s.signIn(w, r, r.PostFormValue("token"), r.PostFormValue("next"))
	})
	s.mux.HandleFunc("POST "+link("/signout"), func(w http.ResponseWriter, r *http.Request) {
		c := cookie(r)
		c.MaxAge = -1
		http.SetCookie(w, c)
		http.Redirect(w, r, link("/"), http.StatusSeeOther)
	})
}
