package tutti_test

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/tutti/tutti"
)

func TestCredentialsFollowAnAssignedAddressOnlyWhereTrusted(t *testing.T) {
	t.Setenv("SITE_TOKEN", "t")
	seen := make(chan string, 1)
	see := func(_ http.ResponseWriter, r *http.Request, _ string) { seen <- r.Header.Get("Authorization") }
	own, other := soapSite(t, see), soapSite(t, see)
	process := tutti.WithProcesses(lab(`<assign><copy><from>substring-before(concat($in.body, ' ', '`+other+`'), ' ')</from>
		<to partnerLink="site"/></copy></assign>`+visit, ""))
	for _, c := range []struct{ link, allow, assigned, want string }{
		{"address: '" + own + "'", "", own + "/next", "Bearer t"},
		{"address: '" + own + "'", "", other, ""},
		{"address: '" + own + "', session: true", "", other, ""},
		{"address: '" + own + "'", "'*'", other, ""},
		{"address: '" + own + "'", "'" + other + "'", other, "Bearer t"},
		{"retries: 0", "", other, ""},
		{"retries: 0", "'" + other + "'", other, "Bearer t"},
	} {
		yaml := fmt.Sprintf("allow: [%s]\nprocesses: {Lab: {links: {site: {auth: {token_env: SITE_TOKEN}, %s}}}}", c.allow, c.link)
		reply := run(t, open(t, process, withYAML(t, yaml)), c.assigned)
		if len(seen) == 0 {
			t.Fatalf("%s: no call was made: %s", yaml, reply)
		}
		if got := <-seen; got != c.want {
			t.Errorf("%s: %s was sent %q, want %q", yaml, c.assigned, got, c.want)
		}
	}
}
