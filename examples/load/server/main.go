// Command server is the shop that the load example tests. It keeps a session for
// each login, and has only so many tills, so buying slows down under load.
package main

import (
	"crypto/rand"
	"encoding/xml"
	"flag"
	"fmt"
	"html"
	"log"
	mathrand "math/rand/v2"
	"net"
	"net/http"
	"sync"
	"time"
)

func main() {
	listen := flag.String("listen", "127.0.0.1:8099", "the address to listen on")
	flag.Parse()
	l, err := net.Listen("tcp", *listen)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("http://%s/shop\n", l.Addr())
	server := http.Server{Handler: &shop{tills: make(chan struct{}, 4)}, ReadHeaderTimeout: time.Minute}
	log.Fatal(server.Serve(l))
}

type shop struct {
	accounts sync.Map // by session
	tills    chan struct{}
}

type request struct {
	Account *string `xml:"Body>login>account"`
	Page    *int    `xml:"Body>browse"`
	Item    *int    `xml:"Body>buy"`
}

func (s *shop) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var in request
	if err := xml.NewDecoder(r.Body).Decode(&in); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	if in.Account != nil {
		work(15 * time.Millisecond)
		session := rand.Text()
		s.accounts.Store(session, *in.Account)
		http.SetCookie(w, &http.Cookie{Name: "session", Value: session, HttpOnly: true})
		answer(w, http.StatusOK, `<welcome xmlns="urn:example:shop">hello</welcome>`)
		return
	}
	var session string
	if cookie, err := r.Cookie("session"); err == nil {
		session = cookie.Value
	}
	switch account, known := s.accounts.Load(session); {
	case !known:
		http.Error(w, "log in first", http.StatusUnauthorized)
	case in.Page != nil:
		work(5 * time.Millisecond)
		id := *in.Page*10 + mathrand.N(10)
		answer(w, http.StatusOK, `<item xmlns="urn:example:shop"><id>%d</id><price>%d</price></item>`, id, price(id))
	case in.Item != nil:
		s.accounts.Delete(session)
		s.sell(w, account.(string), *in.Item)
	default:
		http.Error(w, "there is no such operation", http.StatusBadRequest)
	}
}

func (s *shop) sell(w http.ResponseWriter, account string, item int) {
	s.tills <- struct{}{}
	work(16 * time.Millisecond)
	<-s.tills
	if mathrand.N(100) == 0 {
		answer(w, http.StatusInternalServerError, `<e:Fault><faultcode>e:Server</faultcode><faultstring>sold out</faultstring>`+
			`<detail><soldOut xmlns="urn:example:shop">%d</soldOut></detail></e:Fault>`, item)
		return
	}
	answer(w, http.StatusOK, `<receipt xmlns="urn:example:shop"><account>%s</account><total>%d</total></receipt>`,
		html.EscapeString(account), price(item))
}

func price(item int) int { return 5 + item*37%90 }

// work takes about the given time, and now and then much longer.
func work(mean time.Duration) {
	time.Sleep(time.Duration(float64(mean) * (1 + mathrand.ExpFloat64()) / 2))
}

func answer(w http.ResponseWriter, status int, body string, args ...any) {
	w.Header().Set("Content-Type", "text/xml; charset=utf-8")
	w.WriteHeader(status)
	fmt.Fprintf(w, `<e:Envelope xmlns:e="http://schemas.xmlsoap.org/soap/envelope/"><e:Body>%s</e:Body></e:Envelope>`, fmt.Sprintf(body, args...))
}
