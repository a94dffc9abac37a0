package artifact_test

import (
	"crypto/sha256"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tutti/tutti/internal/host/artifact"
)

func digest(content string) artifact.Digest { return sha256.Sum256([]byte(content)) }

func TestTheCacheDropsTheLeastRecentlyUsed(t *testing.T) {
	c := artifact.Cache{Folder: filepath.Join(t.TempDir(), "a [cache]"), Limit: 10}
	if err := c.Open(); err != nil {
		t.Fatal(err)
	}
	for i, content := range []string{"one", "two", "six"} {
		err := c.Put(digest(content), strings.NewReader(content))
		if err := errors.Join(err, os.Chtimes(filepath.Join(c.Folder, digest(content).String()), time.Time{}, time.Unix(int64(1+i), 0))); err != nil {
			t.Fatal(err)
		}
	}
	if data, err := c.Read(digest("one")); string(data) != "one" {
		t.Fatalf("read %q, %v", data, err)
	}
	if err := c.Put(digest("four"), strings.NewReader("four")); err != nil {
		t.Fatal(err)
	}
	if got := c.List(); len(got) != 3 || slices.Contains(got, digest("two")) {
		t.Errorf("the cache holds %v", got)
	}
}

func TestTheCacheKeepsNothingThatIsWrong(t *testing.T) {
	c := artifact.Cache{Folder: t.TempDir(), Limit: 10}
	if err := c.Put(digest("one"), strings.NewReader("two")); !errors.Is(err, artifact.ErrDamaged) {
		t.Errorf("putting the wrong content gave %v", err)
	}
	if err := c.Put(digest("eleven long"), strings.NewReader("eleven long")); err == nil || !strings.Contains(err.Error(), "larger than the whole cache") {
		t.Errorf("putting too much gave %v", err)
	}
	write(t, filepath.Join(c.Folder, digest("one").String()), "two")
	if _, err := c.Read(digest("one")); !errors.Is(err, artifact.ErrDamaged) {
		t.Errorf("reading a damaged file gave %v", err)
	}
	write(t, filepath.Join(c.Folder, "1.partial"), "on")
	err := c.Open()
	if left, _ := os.ReadDir(c.Folder); err != nil || len(left) > 0 {
		t.Errorf("the cache still has %v (%v)", left, err)
	}
}

func write(t *testing.T, name, content string) string {
	t.Helper()
	if err := os.WriteFile(name, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return name
}

func TestKeys(t *testing.T) {
	dir := t.TempDir()
	private, public, errFirst := artifact.NewKey()
	_, other, errSecond := artifact.NewKey()
	key, errKey := artifact.ReadSigningKey(write(t, filepath.Join(dir, "key"), string(private)))
	// Two keys in one file, as Notepad saves it.
	both := "\uFEFF" + strings.ReplaceAll(string(other)+string(public), "\n", "\r\n")
	trust, errTrust := artifact.ReadTrust([]string{write(t, filepath.Join(dir, "key.pub"), both)})
	if err := errors.Join(errFirst, errSecond, errKey, errTrust); err != nil {
		t.Fatal(err)
	}
	signature := artifact.Sign(key, digest("engine"))
	if err := trust.Check(digest("engine"), signature); err != nil {
		t.Error(err)
	}
	if trust.Check(digest("malware"), signature) == nil || trust[:1].Check(digest("engine"), signature) == nil || trust[:0].Check(digest("engine"), signature) == nil {
		t.Error("a signature holds for another executable or key")
	}
	for content, complaint := range map[string]string{
		string(private): "holds a PRIVATE KEY, not a PUBLIC KEY",
		"ssh-ed25519 A": "holds no PUBLIC KEY in PEM",
		strings.Replace(string(public), "MCow", "AAAA", 1): "damaged",
	} {
		if _, err := artifact.ReadTrust([]string{write(t, filepath.Join(dir, "bad"), content)}); err == nil || !strings.Contains(err.Error(), complaint) {
			t.Errorf("got %v, want %s", err, complaint)
		}
	}
}
